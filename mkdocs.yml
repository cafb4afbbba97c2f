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

extra:
  # Under another name, the offline plugin would add a script from the internet.
  polyfills: [assets/iframe-worker.js]

plugins:
  - search
  - offline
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
      - concepts.md
  - Guides:
      - Size a terminal:
          - Size a quay: quay.md
          - Size a yard: yard.md
          - size-a-gate.md
          - Size a fleet: fleets.md
      - Build a model:
          - networks.md
          - time-and-randomness.md
          - schedules.md
          - Add shifts, breakdowns, pools and cargo: operations.md
          - processes.md
          - extending.md
      - Use your data:
          - Replay a call log: logs.md
          - fitting.md
          - Check a model: observations.md
      - Answer the question:
          - results.md
          - statistics.md
          - experiments.md
          - questions.md
          - clusters.md
      - Hand over:
          - reports.md
          - Hand over a workbook: workbooks.md
          - Watch a model: viewer.md
      - Vehicles and agents:
          - maps.md
          - traffic-control.md
          - roads.md
          - agents.md
          - messages.md
          - real-time.md
      - Deliveries:
          - delivery.md
          - solvers.md
          - problems.md
  - Examples:
      - Overview: examples.md
      - Ports:
          - A container terminal: example-container-terminal.md
          - A truck gate: example-truck-gate.md
          - A berth study: example-call-log.md
          - A quay with tugs and a tide: example-quay.md
          - A one-way channel: example-channel.md
          - A ferry port: example-ferry.md
          - A coal terminal: example-stockpile.md
      - Processes:
          - A lock: example-lock.md
          - Haul trucks in a mine: example-mine.md
          - Choosing a berth: example-berth-choice.md
      - Vehicles:
          - A warehouse: example-warehouse.md
          - Taxis: example-taxis.md
          - Road works: example-road-works.md
          - Batteries and chargers: example-charging.md
          - An auction by radio: example-auction.md
  - Reference:
      - command-line.md
      - limits.md
      - Models:
          - reference/simulation.md
          - reference/distributions.md
          - reference/networks.md
          - reference/resources.md
          - reference/schedules.md
          - reference/processes.md
          - reference/extending.md
      - Ports:
          - reference/waterside.md
          - reference/yard.md
          - reference/fleets.md
          - reference/traffic-control.md
      - Figures:
          - reference/results.md
          - reference/statistics.md
          - reference/experiments.md
          - reference/questions.md
          - reference/clusters.md
          - reference/reports.md
          - reference/viewer.md
      - Agents:
          - reference/agents.md
          - reference/roads.md
          - reference/messages.md
          - reference/real-time.md
          - reference/delivery.md
          - reference/solvers.md
          - reference/problems.md
      - Files:
          - reference/files.md
          - reference/maps.md
          - Saved results: result-format.md
          - Stores: store-format.md
      - Coming from:
          - SimPy: from-simpy.md
          - SimPort: from-simport.md
          - RinSim: from-rinsim.md
  - Project:
      - validation.md
      - benchmarks.md
      - architecture.md
      - developing.md
