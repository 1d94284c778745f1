package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The status of an {@link NpuNode}. Its parts ignore unknown fields, since during an upgrade a controller reads what
 * newer plugins write.
 *
 * @param message the node's problem; null if it has none
 * @param pluginPod the plugin pod that wrote this report. A killed plugin cannot update the report, so the controller
 *     checks that the pod is ready
 * @param vnpus every vNPU on the node, including foreign ones
 * @param spare one for each chip while the plugin lends, and otherwise null
 * @param resets null unless the plugin can take a request for a reset
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record NodeReport(
        Phase phase,
        @Nullable String message,
        @Nullable String pluginPod,
        @Nullable String driverVersion,
        Summary summary,
        List<Chip> chips,
        List<PreparedDevice> prepared,
        List<Vnpu> vnpus,
        @Nullable Resets resets,
        @Nullable List<SpareOffer> spare) {

    /** The message of a plugin that was told to stop, as at every upgrade. */
    public static final String SHUT_DOWN = "the plugin has stopped";

    public enum Phase {
        @JsonProperty("Serving")
        SERVING,
        @JsonProperty("Stopped")
        STOPPED,
        /** The node has no NPUs, no driver, or something else that the plugin needs. */
        @JsonProperty("Unavailable")
        UNAVAILABLE
    }

    /** Counts of chips, for {@code kubectl get}. A free chip is healthy, idle and in service. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Summary(String model, int chips, int healthy, int free, int whole, int partitioned, int shared) {
        public static final Summary NONE = new Summary("", 0, 0, 0, 0, 0, 0);
    }

    public NodeReport(
            Phase phase,
            @Nullable String message,
            @Nullable String pluginPod,
            @Nullable String driverVersion,
            Summary summary,
            List<Chip> chips,
            List<PreparedDevice> prepared,
            List<Vnpu> vnpus) {
        this(phase, message, pluginPod, driverVersion, summary, chips, prepared, vnpus, null, null);
    }

    public static NodeReport unavailable(String message, String pluginPod) {
        return new NodeReport(
                Phase.UNAVAILABLE, message, pluginPod, null, Summary.NONE, List.of(), List.of(), List.of());
    }

    public NodeReport stopped(String why) {
        return new NodeReport(
                Phase.STOPPED, why, pluginPod, driverVersion, summary, chips, prepared, vnpus, resets, spare);
    }

    public NodeReport withPluginPod(@Nullable String pod) {
        return new NodeReport(phase, message, pod, driverVersion, summary, chips, prepared, vnpus, resets, spare);
    }

    public NodeReport withPrepared(List<PreparedDevice> devices) {
        return new NodeReport(phase, message, pluginPod, driverVersion, summary, chips, devices, vnpus, resets, spare);
    }

    public NodeReport withResets(Resets status) {
        return new NodeReport(phase, message, pluginPod, driverVersion, summary, chips, prepared, vnpus, status, spare);
    }

    public NodeReport withSpare(List<SpareOffer> offers) {
        return new NodeReport(
                phase, message, pluginPod, driverVersion, summary, chips, prepared, vnpus, resets, offers);
    }

    /** Empty unless the plugin lends. */
    public Optional<SpareOffer> offerOf(int chip) {
        return Stream.ofNullable(spare)
                .flatMap(List::stream)
                .filter(offer -> offer.chip() == chip)
                .findFirst();
    }

    public boolean isResetting(int chip) {
        return resets != null
                && resets.underWay()
                        .filter(reset -> reset.chips().contains(chip))
                        .isPresent();
    }
}
