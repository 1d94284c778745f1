package io.ascenddra.plugin.reset;

import static java.util.stream.Collectors.joining;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Reset;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.health.FaultClass;
import io.ascenddra.plugin.host.ChipHolders;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.lending.Lender;
import io.ascenddra.plugin.prepare.Preparer;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds whatever a reset would interrupt. A check that cannot be made counts against the reset. A borrower
 * counts only from its recall until its end, so the last check must follow the recalls.
 *
 * @param otherPlugin present while another device plugin may have the chips
 */
public record IdleCheck(
        String node,
        Hardware hardware,
        Preparer preparer,
        Lender lender,
        ClaimSource claims,
        Supplier<Optional<String>> otherPlugin) {
    private static final int MOST_NAMED = 5;

    /** The cheapest checks come first. The last lists every claim of the cluster. */
    Optional<String> obstacleTo(Reset reset) {
        List<Integer> chips = reset.chips();
        List<Entry> borrowers = lender.borrowersOf(chips);
        LongPredicate counts = pid -> !lender.isProcessOf(borrowers, pid);
        try {
            return otherPlugin
                    .get()
                    .or(() -> inUse(preparedClaims(chips, borrowers), drain(chips)))
                    .or(() -> inUse(containers(chips, counts), "stop that on the node"))
                    .or(() -> inUse(chips.stream().flatMap(chip -> processes(chip, counts)), "stop that on the node"))
                    .or(() -> reset.automatic()
                            ? inUse(chips.stream().flatMap(this::vnpus), "only kubectl npu reset destroys those")
                            : Optional.empty())
                    .or(() -> inUse(allocatedClaims(chips), drain(chips)));
        } catch (KubernetesClientException | UncheckedIOException | HdkException e) {
            return Optional.of("cannot check that the chips are idle (%s); try again".formatted(e.getMessage()));
        }
    }

    private static Optional<String> inUse(Stream<String> users, String remedy) {
        List<String> all = users.toList();
        String more = all.size() > MOST_NAMED ? " and %d more".formatted(all.size() - MOST_NAMED) : "";
        return all.isEmpty()
                ? Optional.empty()
                : Optional.of("the chips are in use by %s%s; %s"
                        .formatted(all.stream().limit(MOST_NAMED).collect(joining(", ")), more, remedy));
    }

    private String drain(List<Integer> chips) {
        return "run kubectl npu drain %s --chip %s"
                .formatted(node, chips.stream().map(String::valueOf).collect(joining(",")));
    }

    private Stream<String> preparedClaims(List<Integer> chips, List<Entry> borrowers) {
        return preparer.entriesInUse().stream()
                .filter(entry -> entry.grants().stream().anyMatch(grant -> chips.contains(grant.chip())))
                .filter(entry -> !borrowers.contains(entry))
                .map(Entry::holder);
    }

    /** A claim of spare capacity has nothing to lose unless it is prepared. */
    private Stream<String> allocatedClaims(List<Integer> chips) {
        return claims.claims(claim -> Claims.usesChips(claim, node, chips) && !borrows(claim)).stream()
                .map(claim -> "claim " + Claims.key(claim));
    }

    private static boolean borrows(ResourceClaim claim) {
        return Claims.results(claim).stream()
                .allMatch(result -> DeviceName.parse(result.getDevice()).orElse(null) instanceof DeviceName.Spare);
    }

    private Stream<String> containers(List<Integer> chips, LongPredicate counts) {
        return new ChipHolders(hardware.driver().host())
                .refresh(chips).stream()
                        .filter(pid -> counts.test(Long.parseLong(pid)))
                        .map(pid -> "a container with host pid " + pid);
    }

    /** A chip that has failed may not list its processes, and is the one that needs the reset. */
    private Stream<String> processes(int chip, LongPredicate counts) {
        return hardware.hdk()
                .sensors()
                .readProcesses(chip)
                .map(found -> found.stream()
                        .filter(process -> counts.test(process.hostPid()))
                        .map(process -> "host pid %d on chip %d".formatted(process.hostPid(), chip)))
                .orElseGet(() -> hasFailed(chip)
                        ? Stream.empty()
                        : Stream.of("any process that chip %d failed to list".formatted(chip)));
    }

    /** A major alarm is not enough, because some harmless faults are major. */
    boolean hasFailed(int chip) {
        try {
            return hardware.hdk().health(chip).compareTo(Hdk.Health.CRITICAL) >= 0
                    || hardware.hdk().faultCodes(chip).stream().anyMatch(FaultClass::needsReset);
        } catch (HdkException e) {
            return true;
        }
    }

    private Stream<String> vnpus(int chip) {
        return hardware.tryListVnpus(chip).orElse(List.of()).stream().map(vnpu -> "vNPU " + vnpu.id());
    }
}
