package io.ascenddra.api.billing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Price;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class BillingFormatTest {
    private static final LocalDate DAY = LocalDate.parse("2026-03-01");
    private static final UsageKey KEY =
            new UsageKey("ml", "ascend-share", "910B4", "elastic", Map.of("team", "视觉"), true);
    private static final List<Gap> GAPS = List.of(new Gap(Gap.Cause.END_UNKNOWN, "node-1", "ml", 1, 2));

    @Test
    void versionOneIsReadWholeAndWrittenAlike() throws IOException {
        List<Price> prices = Fixtures.settings(
                        "prices: [{deviceClass: ascend-share, policy: fixed-share, from: 2026-01-01, perChipHour: '2.40'}]")
                .prices();
        List<BillingRecord> expected = List.of(
                new NodeUsage("n", DAY, 400, "node-1", true, 20L, List.of(new Interval(KEY, 30, 8192, 10, 20)), GAPS),
                new DailyUsage(
                        "d",
                        DAY,
                        400,
                        List.of(new Total(KEY, 10, 20, 300, 81_920)),
                        GAPS,
                        List.of("n"),
                        List.of("node-2")),
                new PriceHistory(List.of(
                        new PriceHistory.Change(5, prices, null),
                        new PriceHistory.Change(6, prices, new PriceHistory.Days(DAY, DAY.plusDays(1))))));

        assertThat(Files.readAllLines(Path.of("src/test/resources/billing-v1.jsonl")))
                .map(json -> BillingFormat.read(object(1, gzip(json)), BillingRecord.class))
                .isEqualTo(expected);
        assertThat(expected)
                .map(record -> BillingFormat.read(BillingFormat.write(record, null), BillingRecord.class))
                .isEqualTo(expected);
    }

    @Test
    void aDamagedOrNewerRecordIsRefusedByName() {
        for (String data : List.of(
                "",
                "%",
                "AAAA",
                gzip("null"),
                gzip("{\"type\": \"node\"}"),
                gzip("{\"type\": \"prices\", \"changes\": []}"))) {
            assertThatThrownBy(() -> BillingFormat.read(object(1, data), NodeUsage.class))
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContaining("NpuUsage x is damaged");
        }
        assertThatThrownBy(() -> BillingFormat.read(object(2, ""), NodeUsage.class))
                .hasMessageContaining("newer release");
    }

    private static NpuUsage object(int format, String data) {
        NpuUsage object = new NpuUsage();
        object.getMetadata().setName("x");
        object.setSpec(new NpuUsage.Spec(format, null, data));
        return object;
    }

    private static String gzip(String json) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(json.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
}
