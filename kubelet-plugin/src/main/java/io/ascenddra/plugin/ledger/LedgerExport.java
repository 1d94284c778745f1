package io.ascenddra.plugin.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.ascenddra.api.node.LedgerFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads the ledger's files without its lock and without parsing them, so it works while the plugin refuses them. */
public final class LedgerExport {
    /** Far more than an entry takes. A damaged file may have any size. */
    private static final int MAX_FILE_BYTES = 256 << 10;

    private LedgerExport() {}

    public static LedgerFiles of(Path stateDir) {
        LedgerFiles export = new LedgerFiles(new TreeMap<>(), new TreeMap<>());
        for (String folder : List.of(Ledger.FOLDER, Ledger.DAMAGED_FOLDER)) {
            if (Files.notExists(stateDir.resolve(folder))) {
                continue;
            }
            try (Stream<Path> files = Files.list(stateDir.resolve(folder))) {
                files.forEach(file -> add(export, folder + "/" + file.getFileName(), file));
            } catch (IOException e) {
                export.errors().put(folder, e.toString());
            }
        }
        return export;
    }

    private static void add(LedgerFiles export, String name, Path file) {
        try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            export.files().put(name, new String(in.readNBytes(MAX_FILE_BYTES), UTF_8));
        } catch (IOException e) {
            export.errors().put(name, e.toString());
        }
    }
}
