package io.ascenddra.translation.request;

import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;

/** The part of one chip that a container gets. */
public sealed interface DeviceSize {
    DeviceSize CARD = new Card();

    record Card() implements DeviceSize {}

    record Vnpu(Template template) implements DeviceSize {}

    record Share(ShareSize size, Policy policy) implements DeviceSize {}

    /** One of the equal shares of a chip in {@code fixedChips}. */
    record FixedShare(ShareSize size, Policy policy) implements DeviceSize {}
}
