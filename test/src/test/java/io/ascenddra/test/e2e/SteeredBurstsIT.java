package io.ascenddra.test.e2e;

import io.ascenddra.test.cluster.OnCluster;

/** The same bursts on the oldest allocator, which needs steering. */
@OnCluster(kubernetes = "1.34")
class SteeredBurstsIT extends BurstsIT {}
