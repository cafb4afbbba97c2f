"""The links that hold items: queues, gates, steps, batches and carriers."""
