package io.ascenddra.controller.steering;

record ChipRef(String node, int chip) {}
