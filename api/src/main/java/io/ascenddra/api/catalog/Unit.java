package io.ascenddra.api.catalog;

/** A chip resource that is divided among its vNPUs. */
public enum Unit {
    AI_CORES("AI cores"),
    AI_CPUS("AI CPUs"),
    VPC("VPC units"),
    VENC("video encoders"),
    VDEC("video decoders"),
    JPEGD("JPEG decoders"),
    JPEGE("JPEG encoders"),
    /** In hundredths of a percent. */
    MEMORY("memory"),
    IDS("vNPU ids");

    private final String displayName;

    Unit(String displayName) {
        this.displayName = displayName;
    }

    public int takenBy(Template template) {
        return among(template.aiCores(), template.aiCpus(), template.media(), template.memoryPercent(), 1);
    }

    int among(int aiCores, int aiCpus, Media media, double memoryPercent, int ids) {
        return switch (this) {
            case AI_CORES -> aiCores;
            case AI_CPUS -> aiCpus;
            case VPC -> media.vpc();
            case VENC -> media.venc();
            case VDEC -> media.vdec();
            case JPEGD -> media.jpegd();
            case JPEGE -> media.jpege();
            case MEMORY -> (int) Math.round(memoryPercent * 100);
            case IDS -> ids;
        };
    }

    @Override
    public String toString() {
        return displayName;
    }
}
