package io.ascenddra.api.claim;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.input.StrictReader;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The opaque parameters that a claim or a class gives to the driver. */
public sealed interface Parameters {
    /** The type of device that these parameters are for. */
    DeviceType appliesTo();

    /** Spare capacity takes a share's parameters, of which it can honour only the defaults. */
    default boolean appliesTo(DeviceType type) {
        return appliesTo() == (type == DeviceType.SPARE ? DeviceType.SHARE : type);
    }

    /** With {@code shared}, several containers may open the card at once. */
    record CardConfig(String apiVersion, String kind, boolean shared) implements Parameters {
        @Override
        public DeviceType appliesTo() {
            return DeviceType.CARD;
        }
    }

    /**
     * With {@code latencySensitive}, the share goes ahead of its neighbours while it is within its guarantee. With
     * {@code lend: false}, its chip has no borrowers.
     */
    record ShareConfig(
            String apiVersion,
            String kind,
            @Nullable Policy policy,
            boolean latencySensitive,
            @Nullable Boolean lend) implements Parameters {
        @Override
        public DeviceType appliesTo() {
            return DeviceType.SHARE;
        }
    }

    static Parameters parse(Object raw) {
        JsonNode tree = StrictReader.tree(raw);
        try {
            if (!Driver.API_VERSION.equals(tree.path("apiVersion").stringValue(""))) {
                throw new RefusedException("apiVersion must be " + Driver.API_VERSION);
            }
            return switch (tree.path("kind").stringValue("")) {
                case "CardConfig" -> StrictReader.read(tree, CardConfig.class);
                case "ShareConfig" -> StrictReader.read(tree, ShareConfig.class);
                case ClassRules.KIND ->
                    throw new RefusedException("ClassRules belong in a DeviceClass; a claim cannot set them");
                default -> throw new RefusedException("kind must be CardConfig or ShareConfig");
            };
        } catch (RefusedException e) {
            throw e.in("opaque parameters");
        }
    }
}
