package io.ascenddra.controller.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.allocation.top.NamespaceView;
import io.ascenddra.allocation.top.NodeRow;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.api.query.NpuQuery;
import io.ascenddra.api.query.RecordPage;
import io.ascenddra.api.usage.ChipLoad;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.api.usage.Use;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestNode;
import io.ascenddra.daemon.RetryLaterException;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NamespaceFilterTest {
    private static final NpuQuery.Spec RECORDS = NpuQuery.Spec.records("", "");

    @AutoClose
    private final MockCluster cluster = new MockCluster();

    @Test
    void aTenantsRowsHaveNoFigureOfAnotherNamespace() {
        List<ChipLoad> loads = Fixtures.chips(3, "910B4").stream()
                .map(chip -> new ChipLoad(chip, new Use(90.0, 9L << 30), null, null, 70, 300.0))
                .toList();
        NodeUse use = new NodeUse(
                loads,
                List.of(
                        device("ml", "share-0", 20, 10),
                        device("other", "share-0", 80, 80),
                        device("other", "spare-0", 0, 5),
                        device("ml", "spare-0", 0, 0),
                        device("other", "card-1", 100, 90),
                        device("ml", "card-2", 100, 90)),
                Map.of());

        NodeRow row = new NamespaceView("ml")
                .row(TestNode.of(3, "910B4").build(), use, List.of())
                .orElseThrow();

        assertThat(row.toString()).doesNotContain("other");
        assertThat(row.chips().get(0).tenants()).extracting("borrowed").containsExactly(null, 1L << 30);
        assertThat(row.chips().get(0).spare()).isNull();
        assertThat(row.cores().used()).isEqualTo(100);
        assertThat(row.cores().bought()).isEqualTo(120);
        assertThat(row.chips())
                .map(chip -> chip.index() + " " + chip.cores().used() + " " + chip.watts())
                .containsExactly("0 10.0 null", "2 90.0 300.0");
        assertThat(new NamespaceView("m").row(TestNode.of(3, "910B4").build(), use, List.of()))
                .isEmpty();
    }

    @Test
    void aTenantsRecordsHaveNoUsageAndNoGapOfAnotherNamespace() {
        LocalDate day = LocalDate.of(2026, 3, 1);
        List<Gap> gaps = List.of(gap("ml"), gap("other"), gap(""));
        NodeUsage node = new NodeUsage(
                day + "-node-a", day, 400, "a", false, null, List.of(interval("ml"), interval("other")), gaps);
        NodeUsage unused = new NodeUsage(
                day + "-node-b", day, 400, "b", true, 1L, List.of(interval("other")), List.of(gap("other")));
        List.of(
                        node,
                        unused,
                        DailyUsage.empty(day + "-daily-0", day).plus(List.of(node), PriceHistory.NONE),
                        PriceHistory.NONE)
                .forEach(record -> cluster.client
                        .resource(BillingFormat.write(record, null))
                        .create());

        RecordPage page = (RecordPage) queries().answer("ml", RECORDS, new UserInfo());

        assertThat(page.records())
                .map(object -> object.getSpec().node() == null
                        ? BillingFormat.read(object, DailyUsage.class)
                        : BillingFormat.read(object, NodeUsage.class))
                .hasSize(2)
                .allSatisfy(record -> {
                    assertThat(record.gaps()).containsExactly(gap("ml"), gap(""));
                    assertThat(record.toString()).contains("team=ml").doesNotContain("other");
                });
    }

    @Test
    void aPodsNameCannotLeadOutOfTheNamespace() {
        List<String> asked = new ArrayList<>();
        cluster.fail("GET .*/pods/serve", () -> {
            asked.add("serve");
            return 404;
        });
        Queries queries = queries();

        assertThatThrownBy(() ->
                        queries.answer("ml", NpuQuery.Spec.why("../../web/pods/serve", List.of()), new UserInfo()))
                .hasMessageContaining("there is no pod");
        assertThat(asked).isEmpty();
        assertThatThrownBy(() -> queries.answer("ml", NpuQuery.Spec.why("serve", List.of()), new UserInfo()))
                .hasMessageContaining("there is no pod");
        assertThat(asked).hasSize(1);
    }

    @Test
    void aNamespaceHasOneQueryAtATimeAndAFailedOneEnds() {
        Queries queries = queries();
        List<String> refusals = new ArrayList<>();
        cluster.fail("GET .*npuusages.*", () -> {
            try {
                queries.answer("ml", NpuQuery.Spec.of(NpuQuery.Topic.TOP), new UserInfo());
            } catch (RetryLaterException e) {
                refusals.add(e.getMessage());
            }
            refusals.add(queries.answer("web", NpuQuery.Spec.of(NpuQuery.Topic.TOP), new UserInfo())
                    .toString());
            return 500;
        });
        assertThatThrownBy(() -> queries.answer("ml", RECORDS, new UserInfo())).isInstanceOf(RetryLaterException.class);
        assertThat(refusals)
                .containsExactly(
                        "the controller is answering other queries; try again", "TopResult[nodes=[], unmeasured=[]]");

        cluster.recover();
        assertThat(queries.answer("ml", RECORDS, new UserInfo())).isEqualTo(new RecordPage(List.of(), ""));
    }

    private Queries queries() {
        return new Queries(
                cluster.client,
                MockCluster.NAMESPACE,
                () -> Fixtures.DEFAULTS,
                cluster.cache(TestNode.V1_37),
                pod -> Optional.empty());
    }

    private static DeviceUsage device(String namespace, String name, int cores, double used) {
        return new DeviceUsage(
                namespace,
                "claim",
                "npu",
                name,
                Integer.parseInt(name.replaceAll("\\D", "")),
                "pod",
                "uid",
                new ReservedResources("", "910B4", "", cores, Bytes.GIB, List.of()),
                new Use(used, 1L << 30),
                null);
    }

    private static Interval interval(String namespace) {
        return new Interval(
                new UsageKey(namespace, "ascend-npu", "910B4", "", Map.of("team", namespace), false),
                100,
                1024,
                0,
                7000);
    }

    private static Gap gap(String namespace) {
        return new Gap(Gap.Cause.END_UNKNOWN, "a", namespace, 0, 1);
    }
}
