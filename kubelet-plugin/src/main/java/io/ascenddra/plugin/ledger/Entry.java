package io.ascenddra.plugin.ledger;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.ObjectReference;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One claim in the ledger. The JSON property names belong to the stored format.
 *
 * @param claim {@code namespace/name}
 * @param prepareCount how many prepares have succeeded. At 0 the entry is only an intent, and any of its steps may or
 *     may not have run
 * @param shim the content hash of the shim that the claim's shares load
 * @param edits by request, for the requests that have any
 * @param loan present if the claim is for spare capacity
 */
public record Entry(
        String uid,
        String claim,
        @JsonProperty("answers") int prepareCount,
        @Nullable String shim,
        List<Item> items,
        @JsonProperty("receipt") UsageRecord usage,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, RequestEdits> edits,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Loan loan) {
    /** One allocation result of the claim, with its grant. */
    public record Item(
            String request,
            String pool,
            String device,
            @Nullable String shareId,
            Grant grant) {
        public Item {
            Stream.of(request, pool, device, grant).forEach(Objects::requireNonNull);
        }

        public Item with(Grant other) {
            return new Item(request, pool, device, shareId, other);
        }
    }

    /** Identifies one allocation of a device. */
    public record Allocated(
            String pool, String device, @Nullable String shareId) {}

    public Entry {
        Stream.of(uid, claim, items, usage).forEach(Objects::requireNonNull);
        checkArgument(claim.contains("/"), "not namespace/name: %s", claim);
        items = List.copyOf(items);
        edits = Map.copyOf(edits);
        Objects.checkFromToIndex(0, usage.resources().size(), items.size());
    }

    public Entry(
            String uid, String claim, int prepareCount, @Nullable String shim, List<Item> items, UsageRecord usage) {
        this(uid, claim, prepareCount, shim, items, usage, Map.of(), null);
    }

    public static Entry intent(String uid, String claim, List<Item> items) {
        return new Entry(uid, claim, 0, null, items, UsageRecord.NONE, Map.of(), null);
    }

    public Entry withItems(List<Item> other) {
        return new Entry(uid, claim, prepareCount, shim, other, usage, edits, loan);
    }

    public Entry withUsage(UsageRecord other) {
        return new Entry(uid, claim, prepareCount, shim, items, other, edits, loan);
    }

    public Entry withEdits(Map<String, RequestEdits> other) {
        return new Entry(uid, claim, prepareCount, shim, items, usage, other, loan);
    }

    public Entry withShim(String hash) {
        return new Entry(uid, claim, prepareCount, hash, items, usage, edits, loan);
    }

    public Entry withLoan(@Nullable Loan other) {
        return new Entry(uid, claim, prepareCount, shim, items, usage, edits, other);
    }

    /** Present once the claim's spare capacity is being taken back. */
    public Optional<Loan.Recall> recall() {
        return Optional.ofNullable(loan).map(Loan::recall);
    }

    /** Whether it is a borrower whose processes are gone. It then holds nothing, and waits only for its unprepare. */
    public boolean hasEnded() {
        return recall().filter(Loan.Recall::ended).isPresent();
    }

    /** Stays true after the loan has ended. */
    public boolean borrowedFrom(int chip) {
        return items.stream()
                .anyMatch(item -> item.grant().borrows() && item.grant().chip() == chip);
    }

    public Entry prepared() {
        return new Entry(uid, claim, prepareCount + 1, shim, items, usage, edits, loan);
    }

    /** Turns the entry back into an intent, so that the next start releases it. */
    public Entry markedForRelease() {
        return new Entry(uid, claim, 0, shim, items, usage, edits, loan);
    }

    public List<Allocated> allocation() {
        return items.stream()
                .map(item -> new Allocated(item.pool(), item.device(), item.shareId()))
                .toList();
    }

    /** What it holds on the node's chips. */
    public List<Grant> grants() {
        return hasEnded() ? List.of() : items.stream().map(Item::grant).toList();
    }

    public <T extends Grant> List<T> grants(Class<T> kind) {
        return grants().stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    public List<Grant.Share> sharesOn(int chip) {
        return grants(Grant.Share.class).stream()
                .filter(share -> share.chip() == chip)
                .toList();
    }

    public PreparedDevice describe(Item item) {
        if (item.grant() instanceof Grant.Share share) {
            return new PreparedDevice(
                    claim,
                    uid,
                    item.device(),
                    null,
                    share.size().cores(),
                    share.size().memory(),
                    share.policy());
        }
        Integer vnpuId = item.grant() instanceof Grant.Partition partition ? partition.vnpuId() : null;
        return new PreparedDevice(claim, uid, item.device(), vnpuId, null, null, null);
    }

    public String namespace() {
        return claim.substring(0, claim.indexOf('/'));
    }

    public String name() {
        return claim.substring(claim.indexOf('/') + 1);
    }

    /** The first pod that the claim was prepared for. */
    public ObjectReference pod() {
        return EventSpec.pod(namespace(), usage.pod(), usage.podUid());
    }

    public String holder() {
        return "claim " + claim;
    }
}
