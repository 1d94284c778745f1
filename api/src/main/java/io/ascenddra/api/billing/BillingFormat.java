package io.ascenddra.api.billing;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.RefusedException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/** Converts records to objects and back. Every release must read what earlier ones wrote. */
public final class BillingFormat {
    private static final int VERSION = 1;

    /** Far more than any record needs. */
    private static final int MAX_JSON_BYTES = 64 << 20;

    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .build();

    private BillingFormat() {}

    /** The resource version is that of the object which it replaces, or null for a new one. */
    public static NpuUsage write(BillingRecord record, @Nullable String resourceVersion) {
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(data)) {
            out.write(JSON.writeValueAsBytes(record));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        NpuUsage object = new NpuUsage();
        object.getMetadata().setName(record.name());
        object.getMetadata().setResourceVersion(resourceVersion);
        if (record instanceof DayRecord usage) {
            object.getMetadata().setLabels(UsageLabels.of(usage));
        }
        object.setSpec(new NpuUsage.Spec(
                VERSION,
                record instanceof NodeUsage usage ? usage.node() : null,
                Base64.getEncoder().encodeToString(data.toByteArray())));
        return object;
    }

    /** Refuses an object that is damaged, that holds another type, or that a newer release wrote. */
    public static <T extends BillingRecord> T read(NpuUsage object, Class<T> type) {
        String name = object.getMetadata().getName();
        if (object.getSpec().format() != VERSION) {
            throw new RefusedException("NpuUsage %s has format %d, and this release reads %d; use the newer release"
                    .formatted(name, object.getSpec().format(), VERSION));
        }
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(
                Base64.getDecoder().decode(object.getSpec().data())))) {
            return requireNonNull(JSON.readValue(in.readNBytes(MAX_JSON_BYTES), type));
        } catch (IOException | RuntimeException e) {
            throw new RefusedException(
                    "NpuUsage %s is damaged (%s); restore it from a backup, or delete it".formatted(name, e));
        }
    }
}
