package io.ascenddra.api.legacy.want;

import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.Quota;

/** What a container gets of one chip. */
public sealed interface Portion {
    Portion CARD = new Card();

    record Card() implements Portion {}

    record Vnpu(Template template) implements Portion {}

    record Share(Quota quota, Policy policy) implements Portion {}

    /** One of the equal shares to which the settings fix a chip. */
    record FixedShare(Quota quota, Policy policy) implements Portion {}
}
