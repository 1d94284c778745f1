package io.ascenddra.controller.steering;

record ChipRef(String node, int chip) {
    @Override
    public String toString() {
        return "chip " + chip + " of node " + node;
    }
}
