# The manual as a site. Zensical reads this file: `make docs`.
site_name: quaysim
site_description: A fast simulator for ports and logistics
site_dir: site
# With these two, the pages open from disk and fetch nothing.
use_directory_urls: false
theme:
  font: false
  icon:
    logo: lucide/ship
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, navigation.top]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          # It reads the source, as compiled classes have no docstrings. Members without one are left out.
          paths: [src]
          options:
            allow_inspection: false
            filters: ["!^_"]
            heading_level: 3
            line_length: 84
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_labels: false
            show_overloads: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true

nav:
  - Start:
      - About: index.md
      - Installing: installing.md
      - Tutorial: tutorial.md
      - Coming from:
          - SimPy: from-simpy.md
          - SimPort: from-simport.md
          - RinSim: from-rinsim.md
  - Concepts:
      - Overview: concepts.md
      - Networks:
          - time-and-randomness.md
          - networks.md
      - Agents:
          - agents.md
          - roads.md
          - traffic-control.md
          - messages.md
          - delivery.md
      - Figures:
          - results.md
          - statistics.md
          - time-patterns.md
  - How to:
      - Model operations:
          - Add shifts, breakdowns, pools and cargo: operations.md
          - Vary demand over time: schedules.md
          - Size a quay: quay.md
          - Carry items with a fleet: fleets.md
          - Write your own nodes, resources and models: extending.md
      - Use your data:
          - Replay a call log: logs.md
          - Fit a distribution: fitting.md
          - Build or read a map: maps.md
      - Run and show:
          - Compare designs: experiments.md
          - Find what limits, and how much fits: questions.md
          - Check a model against observations: observations.md
          - Hand over with a workbook: workbooks.md
          - Run on a cluster: clusters.md
          - Write reports and charts: reports.md
          - Watch a model: viewer.md
          - Run in real time: real-time.md
      - Plan deliveries:
          - Read and generate problems: problems.md
          - Plan routes with a solver: solvers.md
  - Examples:
      - Overview: examples.md
      - Ports:
          - A container terminal: example-container-terminal.md
          - A truck gate: example-truck-gate.md
          - A berth study: example-call-log.md
          - A quay with tugs and a tide: example-quay.md
          - A one-way channel: example-channel.md
          - A ferry port: example-ferry.md
          - A bulk stockpile: example-stockpile.md
      - Vehicles:
          - A warehouse: example-warehouse.md
          - Taxis: example-taxis.md
          - Road works: example-road-works.md
          - Batteries and chargers: example-charging.md
          - An auction by radio: example-auction.md
  - Reference:
      - command-line.md
      - limits.md
      - Python:
          - reference/simulation.md
          - reference/networks.md
          - reference/processes.md
          - reference/fleets.md
          - reference/waterside.md
          - reference/distributions.md
          - reference/files.md
          - reference/results.md
          - reference/questions.md
          - reference/agents.md
          - reference/delivery.md
          - reference/viewer.md
          - reference/extending.md
      - File formats:
          - Saved results: result-format.md
          - Stores: store-format.md
  - Project:
      - validation.md
      - benchmarks.md
      - architecture.md
      - developing.md
