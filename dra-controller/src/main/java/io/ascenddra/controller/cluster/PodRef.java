package io.ascenddra.controller.cluster;

public record PodRef(String namespace, String name, String uid) {}
