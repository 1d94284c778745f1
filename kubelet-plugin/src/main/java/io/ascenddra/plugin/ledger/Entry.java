package io.ascenddra.plugin.ledger;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One claim in the ledger.
 *
 * @param claim {@code namespace/name}
 * @param answers how often the kubelet has been told that it is prepared. At 0 this is only an intent, of which any
 *     part may or may not have been carried out
 * @param shim the content hash of the shim that its shares load
 */
public record Entry(
        String uid, String claim, int answers, @Nullable String shim, List<Item> items, UsageRecord receipt) {
    /** One result of the claim's allocation, and what it stands for. */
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

    /** What tells one allocation of a device from another. */
    public record Allocated(
            String pool, String device, @Nullable String shareId) {}

    public Entry {
        Stream.of(uid, claim, items, receipt).forEach(Objects::requireNonNull);
        items = List.copyOf(items);
        Objects.checkFromToIndex(0, receipt.purchases().size(), items.size());
    }

    public static Entry intent(String uid, String claim, List<Item> items) {
        return new Entry(uid, claim, 0, null, items, UsageRecord.NONE);
    }

    public Entry withItems(List<Item> other) {
        return new Entry(uid, claim, answers, shim, other, receipt);
    }

    public Entry withReceipt(UsageRecord other) {
        return new Entry(uid, claim, answers, shim, items, other);
    }

    public Entry withShim(String hash) {
        return new Entry(uid, claim, answers, hash, items, receipt);
    }

    public Entry answered() {
        return new Entry(uid, claim, answers + 1, shim, items, receipt);
    }

    /** An intent again, which a start undoes. */
    public Entry abandoned() {
        return new Entry(uid, claim, 0, shim, items, receipt);
    }

    public List<Allocated> allocation() {
        return items.stream()
                .map(item -> new Allocated(item.pool(), item.device(), item.shareId()))
                .toList();
    }

    public List<Grant> grants() {
        return items.stream().map(Item::grant).toList();
    }

    public <T extends Grant> List<T> grants(Class<T> kind) {
        return grants().stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    public String holder() {
        return "claim " + claim;
    }
}
