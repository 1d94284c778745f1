package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceBuilder;
import org.junit.jupiter.api.Test;

class KnownSlicesTest {
    private final KnownSlices known = new KnownSlices();

    private static ResourceSlice slice(String uid, int version) {
        return new ResourceSliceBuilder()
                .withNewMetadata()
                .withName("s")
                .withUid(uid)
                .withResourceVersion("" + version)
                .endMetadata()
                .withNewSpec()
                .withNodeName("n")
                .withNewPool(1L, "p", 1L)
                .endSpec()
                .build();
    }

    @Test
    void aLateWatchEventForOurOwnWriteIsNotAnExternalChange() {
        known.wrote(slice("a", 1));
        known.wrote(slice("a", 2));
        known.seen(slice("a", 1), false);
        known.seen(slice("a", 2), false);
        assertThat(known.of("n")).containsExactly(StoredSlice.of(slice("a", 2)));
        assertThat(known.takeChangedNodes()).isEmpty();
    }

    @Test
    void aDeletionIsReportedOnceAndDoesNotHideALaterSlice() {
        known.wrote(slice("a", 1));
        known.seen(slice("a", 2), true);
        assertThat(known.takeChangedNodes()).containsExactly("n");
        known.wrote(slice("b", 3));
        known.seen(slice("a", 2), true);
        assertThat(known.of("n")).containsExactly(StoredSlice.of(slice("b", 3)));
        assertThat(known.takeChangedNodes()).isEmpty();
    }

    @Test
    void aSliceDeletedBeforeItsWritesReplyArrivesStaysDeleted() {
        known.seen(slice("a", 1), false);
        known.seen(slice("a", 2), true);
        known.wrote(slice("a", 1));
        assertThat(known.of("n")).isEmpty();
    }
}
