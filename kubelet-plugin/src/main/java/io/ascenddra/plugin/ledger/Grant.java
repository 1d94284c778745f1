package io.ascenddra.plugin.ledger;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.hdk.Hdk;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a claim holds on one chip. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Grant.Card.class, name = "card"),
    @JsonSubTypes.Type(value = Grant.Partition.class, name = "partition"),
    @JsonSubTypes.Type(value = Grant.Share.class, name = "share"),
    @JsonSubTypes.Type(value = Grant.AdminAccess.class, name = "observer")
})
public sealed interface Grant {
    int chip();

    /** Empty if the grant consumes none of the chip's capacity. */
    Optional<ChipAllocation> allocation(String holder);

    /** Whether several containers may open the chip at once, which requires its share flag. */
    default boolean needsShareFlag() {
        return false;
    }

    /** Whether it is spare capacity. */
    default boolean borrows() {
        return false;
    }

    record Card(int chip, boolean shared) implements Grant {
        @Override
        public Optional<ChipAllocation> allocation(String holder) {
            return Optional.of(new ChipAllocation.Whole(chip, holder));
        }

        @Override
        public boolean needsShareFlag() {
            return shared;
        }
    }

    /** A vNPU. Its id is null until assigned, which happens before the vNPU is created. */
    record Partition(int chip, String template, @Nullable Integer vnpuId) implements Grant {
        public Partition {
            requireNonNull(template);
        }

        @Override
        public Optional<ChipAllocation> allocation(String holder) {
            return Optional.of(new ChipAllocation.Partition(chip, holder, template, null));
        }

        /** A vNPU carries no owner, so only its id and template identify it. */
        public boolean is(Hdk.VirtualNpu vnpu) {
            return vnpuId != null && vnpuId == vnpu.id() && template.equals(vnpu.template());
        }
    }

    /** A share's part in lending. */
    enum Lending {
        @JsonProperty("lends")
        LENDS,
        /** Its chip has no borrowers. */
        @JsonProperty("refuses")
        REFUSES,
        /** It is spare capacity, which takes nothing from other claims. */
        @JsonProperty("borrows")
        BORROWS
    }

    /** A share. Its slot is null until assigned, which happens before the intent is written. */
    record Share(
            int chip,
            @JsonProperty("quota") ShareSize size,
            Policy policy,
            boolean latencySensitive,
            @Nullable Integer slot,
            Lending lending)
            implements Grant {
        public Share {
            Stream.of(size.memory(), policy, lending).forEach(Objects::requireNonNull);
        }

        public Share(int chip, ShareSize size, Policy policy, boolean latencySensitive, @Nullable Integer slot) {
            this(chip, size, policy, latencySensitive, slot, Lending.LENDS);
        }

        public static Share borrowed(int chip, ShareSize size) {
            return new Share(chip, size, Policy.BEST_EFFORT, false, null, Lending.BORROWS);
        }

        public Share inSlot(int number) {
            return new Share(chip, size, policy, latencySensitive, number, lending);
        }

        @Override
        public boolean borrows() {
            return lending == Lending.BORROWS;
        }

        @Override
        public Optional<ChipAllocation> allocation(String holder) {
            return borrows() ? Optional.empty() : Optional.of(new ChipAllocation.Share(chip, holder, size));
        }

        @Override
        public boolean needsShareFlag() {
            return true;
        }
    }

    /** Access to the chip's device node. It reserves nothing and does not change the chip. */
    record AdminAccess(int chip) implements Grant {
        @Override
        public Optional<ChipAllocation> allocation(String holder) {
            return Optional.empty();
        }
    }
}
