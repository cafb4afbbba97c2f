"""The parts of a port: quay, cranes, liner services, tide, fairway and yard."""
