settings:
  steering: false
