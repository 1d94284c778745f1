package io.ascenddra.hdk;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class DcmiThreadTest {
    @Test
    void anErrorReachesTheCallerUnwrapped() {
        DcmiThread thread = new DcmiThread();
        Error error = new UnsatisfiedLinkError();

        assertThatThrownBy(() -> thread.run(() -> {
                    throw error;
                }))
                .isSameAs(error);
        thread.stop();
    }
}
