package io.ascenddra.cdi;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/**
 * A CDI spec file. The runtime ignores an invalid spec and reports only "unresolvable CDI devices" on the pod, so the
 * constructors in this package validate their arguments.
 *
 * @param containerEdits applied once to a container that has any of the devices
 */
public record Spec(String kind, List<Device> devices, Edits containerEdits) {
    private static final Pattern KIND =
            Pattern.compile("[A-Za-z]([\\w.-]{0,251}[A-Za-z0-9])?/[A-Za-z]([\\w-]{0,61}[A-Za-z0-9])?");
    private static final Pattern DEVICE_NAME = Pattern.compile("[A-Za-z0-9]([\\w.:-]*[A-Za-z0-9])?");

    public Spec {
        SpecValidation.require(KIND.matcher(kind).matches(), "kind is not vendor/class", kind);
        List<String> names = devices.stream().map(Device::name).toList();
        SpecValidation.require(!names.isEmpty(), "a spec has no devices", kind);
        SpecValidation.require(Set.copyOf(names).size() == names.size(), "two devices have one name", names);
    }

    public record Device(String name, Edits containerEdits) {
        public Device {
            SpecValidation.require(DEVICE_NAME.matcher(name).matches(), "not a device name", name);
            SpecValidation.require(!containerEdits.equals(Edits.NONE), "a device has no edits", name);
        }
    }

    /** The oldest version with every field used here; containerd 1.7.0 reads it. */
    @JsonProperty
    public String cdiVersion() {
        return "0.5.0";
    }

    public byte[] toJson() {
        return JsonMapper.shared().writeValueAsBytes(this);
    }

    /** The fully qualified device name that the kubelet passes to the runtime. */
    public static String id(String kind, String deviceName) {
        return kind + "=" + deviceName;
    }
}
