package io.ascenddra.test.cluster;

/** Pod manifests. Their containers are as confined as they can be, since that must not matter to the driver. */
public final class Pods {
    public static final String IDLE = "trap exit TERM; sleep 9999 & wait";

    private static final String CONFINED = "{runAsUser: 65534, runAsGroup: 65534, readOnlyRootFilesystem: true,"
            + " allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}";

    private Pods() {}

    /** One container that waits, with the claim that {@code source} names. */
    public static String idle(String name, String source) {
        return pod(
                name,
                "resourceClaims: [{name: npu, " + source + "}]",
                "containers: [" + container("main", "{name: npu}", IDLE) + "]");
    }

    /** Of idle pods, each with a claim from the template. */
    public static String deployment(String name, int replicas, String template) {
        String pod = idle(name, "resourceClaimTemplateName: " + template).replace("Never", "Always");
        return """
                apiVersion: apps/v1
                kind: Deployment
                metadata: {name: %1$s}
                spec:
                  replicas: %2$d
                  selector: {matchLabels: {app: %1$s}}
                  template:
                    metadata: {labels: {app: %1$s}}
                %3$s""".formatted(name, replicas, pod.substring(pod.indexOf("spec:")).indent(4));
    }

    /** Each field is one line of the pod's spec. */
    public static String pod(String name, String... fields) {
        return "apiVersion: v1\nkind: Pod\nmetadata: {name: %s}\nspec:\n  restartPolicy: Never\n  %s\n"
                .formatted(name, String.join("\n  ", fields));
    }

    public static String container(String name, String claims, String script) {
        return "{name: %s, image: 'ascend-dra/workload:dev', command: [sh, -c, '%s'], resources: {claims: [%s]}, securityContext: %s}"
                .formatted(name, script, claims, CONFINED);
    }

    public static String privileged(String manifest) {
        return manifest.replace(CONFINED, "{privileged: true}");
    }

    /** Makes the pod unschedulable for a reason that steering does not model: affinity to a pod that does not exist. */
    public static String unschedulable(String manifest) {
        return withField(
                manifest,
                "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: absent}}}]}}");
    }

    /** Adds one line to the spec of each pod. */
    public static String withField(String manifest, String field) {
        return manifest.replace("restartPolicy: Never", "restartPolicy: Never\n  " + field);
    }
}
