package io.ascenddra.api.device;

import static java.lang.Integer.parseInt;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

final class DeviceNameParser {
    private static final Pattern CARD = Pattern.compile("card-(\\d{1,4})");
    private static final Pattern PARTITION = Pattern.compile("vnpu-(\\d{1,4})-(.+)-(\\d{1,4})");
    private static final Pattern SHARE = Pattern.compile("share-(\\d{1,4})(?:-(\\d{1,4}))?");

    private static final Pattern SPARE = Pattern.compile("spare-(\\d{1,4})");

    private DeviceNameParser() {}

    static Optional<DeviceName> parse(String name) {
        Matcher card = CARD.matcher(name);
        if (card.matches()) {
            return Optional.of(new DeviceName.Card(parseInt(card.group(1))));
        }
        Matcher vnpu = PARTITION.matcher(name);
        if (vnpu.matches()) {
            String template = vnpu.group(2).replace('-', '_');
            return Optional.of(new DeviceName.Partition(parseInt(vnpu.group(1)), template, parseInt(vnpu.group(3))));
        }
        Matcher spare = SPARE.matcher(name);
        if (spare.matches()) {
            return Optional.of(new DeviceName.Spare(parseInt(spare.group(1))));
        }
        Matcher share = SHARE.matcher(name);
        if (!share.matches()) {
            return Optional.empty();
        }
        int chip = parseInt(share.group(1));
        String place = share.group(2);
        return Optional.of(
                place == null ? new DeviceName.Share(chip) : new DeviceName.FixedShare(chip, parseInt(place)));
    }
}
