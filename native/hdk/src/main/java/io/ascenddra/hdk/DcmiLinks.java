package io.ascenddra.hdk;

import static io.ascenddra.hdk.HdkException.ifSupported;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Implements {@link Links} with DCMI. */
record DcmiLinks(DcmiThread thread, long library, Addresses addresses, BandwidthSampler sampler) implements Links {
    /** DCMI has no call for the RoCE link's state, but this fault is active while it is down. */
    private static final int ROCE_LINK_DOWN = 0x81078603;

    /** By DCMI's number. The next number means that the chip needs no link. */
    private static final List<State> UB_STATES = List.of(State.DOWN, State.UP, State.DEGRADED);

    @Override
    public List<Status> status(int chip) {
        Address at = addresses.of(chip);
        return at.isV2()
                ? ub(at).stream().toList()
                : Stream.concat(hccs(at).stream(), roce(chip).stream()).toList();
    }

    private Optional<Status> ub(Address at) {
        return thread.call(() -> ifSupported(() -> Dcmi.ubState(library, at.logicId())))
                .filter(state -> state >= 0 && state < UB_STATES.size())
                .map(state -> new Status(Kind.UB, UB_STATES.get(state)));
    }

    /** The library also passes the query to cards without HCCS, whose unused ports must not count as broken. */
    private Optional<Status> hccs(Address at) {
        boolean hasPeer = addresses.byChip().values().stream()
                .anyMatch(other -> thread.call(() -> ifSupported(
                                () -> Dcmi.topology(library, at.card(), at.device(), other.card(), other.device())))
                        .filter(Dcmi.HCCS_LINKS::contains)
                        .isPresent());
        if (!hasPeer) {
            return Optional.empty();
        }
        return thread.call(() -> ifSupported(() -> Dcmi.hccsIsUp(library, at.card(), at.device())))
                .map(up -> new Status(Kind.HCCS, up ? State.UP : State.DOWN));
    }

    /** A chip has a port if it has the port's counters. */
    private Optional<Status> roce(int chip) {
        Address at = addresses.of(chip);
        return roceCounters(chip)
                .flatMap(port -> thread.call(() -> ifSupported(() -> Dcmi.faultCodes(library, at.card(), at.device()))))
                .map(codes -> Arrays.stream(codes).anyMatch(code -> code == ROCE_LINK_DOWN))
                .map(down -> new Status(Kind.ROCE, down ? State.DOWN : State.UP));
    }

    @Override
    public Optional<HccsCounters> hccsCounters(int chip) {
        return withoutUb(chip)
                .flatMap(at -> thread.call(() -> ifSupported(() -> Dcmi.hccsCounters(library, at.card(), at.device()))))
                .map(n -> new HccsCounters(n[0], n[1], n[2], n[3]));
    }

    @Override
    public Optional<RoceCounters> roceCounters(int chip) {
        return withoutUb(chip)
                .flatMap(at -> thread.call(() -> ifSupported(() -> Dcmi.roceCounters(library, at.card(), at.device()))))
                .map(n -> new RoceCounters(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8]));
    }

    private Optional<Address> withoutUb(int chip) {
        return Optional.of(addresses.of(chip)).filter(at -> !at.isV2());
    }

    @Override
    public List<Bandwidth> sampleBandwidth() {
        return addresses.v2() ? List.of() : sampler.sample(addresses.byChip());
    }
}
