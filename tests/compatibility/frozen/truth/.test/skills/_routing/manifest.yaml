# The scorers that run, and the least mean that each metric must reach.
format_version: 1
quality_gates:
  routing_accuracy: 0.9
