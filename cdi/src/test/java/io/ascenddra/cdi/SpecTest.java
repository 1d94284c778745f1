package io.ascenddra.cdi;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class SpecTest {
    private static final Edits NODE =
            new Edits(List.of(), List.of(new DeviceNode("/dev/a", "/dev/b", 0666)), List.of());
    private static final Spec.Device DEVICE = new Spec.Device("0-a", NODE);

    @Test
    void anInvalidSpecCannotBeConstructed() {
        assertThatThrownBy(() -> new Spec("gpu", List.of(DEVICE), NODE)).hasMessageContaining("vendor/class");
        assertThatThrownBy(() -> new Spec("a/b", List.of(), NODE)).hasMessageContaining("no devices");
        assertThatThrownBy(() -> new Spec("a/b", List.of(DEVICE, DEVICE), NODE)).hasMessageContaining("one name");
        assertThatThrownBy(() -> new Spec.Device("a-", NODE)).hasMessageContaining("not a device name");
        assertThatThrownBy(() -> new Spec.Device("a", Edits.NONE)).hasMessageContaining("no edits");
        assertThatThrownBy(() -> new Edits(List.of("A"), List.of(), List.of())).hasMessageContaining("NAME=value");
        assertThatThrownBy(() -> Mount.writable("a", "/b")).hasMessageContaining("not absolute");
    }
}
