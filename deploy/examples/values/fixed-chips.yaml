# Chart values for a cluster without the partitioning gates, where a chip is a whole card unless it is
# listed here. Try them with: test/cluster up --gates off --values deploy/examples/values/fixed-chips.yaml
settings:
  fixedChips:
    # A half and two quarters of a 910B4. Without `nodes`, an entry applies to every node.
    - chips: [0]
      templates: [vir10_3c_16g, vir05_1c_8g, vir05_1c_8g]
    # Ten shares, each with a tenth of the time and of the memory.
    - chips: [1]
      shares: 10
