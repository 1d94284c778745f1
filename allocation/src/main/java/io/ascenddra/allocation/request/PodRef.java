package io.ascenddra.allocation.request;

public record PodRef(String namespace, String name, String uid) {}
