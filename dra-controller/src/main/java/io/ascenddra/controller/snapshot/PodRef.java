package io.ascenddra.controller.snapshot;

public record PodRef(String namespace, String name, String uid) {}
