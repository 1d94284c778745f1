package io.ascenddra.test.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Random claims for the classes in {@link #CLASSES}: selectors, capacities, alternatives and constraints. */
record ClaimGenerator(Random random, List<String> extraClasses) {
    /** The chart's policies check only its own classes, so these let any claim through. */
    static final Map<String, String> CLASSES = Map.of(
            "test-card", "A.type == 'card'",
            "test-vnpu", "A.type == 'partition'",
            "test-share", "A.type == 'share'",
            "test-any", "has(A.model) && A.type != 'spare'");

    private static final List<String> CONDITIONS = """
            has(A.model)
            has(A.template)
            !has(A.template)
            has(S.pcieRoot)
            !has(S.pcieRoot)
            has(C.aiCores)
            has(device.attributes['gpu.example.com'].model)
            'aiCpuLevel' in A
            device.allowMultipleAllocations
            A.model == '910B4'
            A.model in ['310P3', 'A3']
            A.model.lowerAscii().startsWith('910')
            A.model.matches('^[0-9]{3}[BP][0-9]{1,2}$')
            A.index == #
            A.index % 2 == 0
            A.index >= #
            A.uuid.endsWith('-#')
            A.linkGroup == 1
            A.numaNode != 0
            A.type != 'card'
            A.?template.orValue('') == 'vir05_1c_8g'
            A.template == 'vir02'
            has(A.aiCpuLevel) && A.aiCpuLevel == 'low'
            S.pcieRoot == 'pci0000:00'
            [0, #].exists(i, i == A.card)
            A.exists(name, name == 'template')
            cel.bind(npu, A, npu.card + npu.index < 3)
            A.driverVersion.isLessThan(semver('25.5.0'))
            A.driverVersion.isGreaterThan(semver('25.5.0-rc1'))
            A.driverVersion.compareTo(semver('25.5.0-rc10')) > 0
            A.driverVersion.minor() == 5
            C.memory.isGreaterThan(quantity('10Gi'))
            C.memory.compareTo(quantity('14336Mi')) == 0
            C.cores.add(25).asInteger() <= 75
            C.aiCores.isLessThan(quantity('6'))
            """.lines().toList();

    private static final List<String> CAPACITIES = List.of(
            "cores: 0",
            "cores: 25",
            "cores: 40",
            "cores: 500m",
            "cores: 100",
            "cores: 101",
            "memory: 1",
            "memory: 1500Mi",
            "memory: 7Gi",
            "memory: 10G",
            "memory: 20Gi",
            "memory: 29Gi",
            "aiCores: 4",
            "aiCpus: 3",
            "videoDecoders: 1",
            "tenants: 1",
            "tenants: 2",
            "processes: 3",
            "processes: 24",
            "processes: 41",
            "flops: 1");

    private static final List<String> ATTRIBUTES = List.of(
            "npu.ascend-dra.io/index",
            "npu.ascend-dra.io/card",
            "npu.ascend-dra.io/linkGroup",
            "npu.ascend-dra.io/numaNode",
            "npu.ascend-dra.io/type",
            "npu.ascend-dra.io/template",
            "npu.ascend-dra.io/driverVersion",
            "resource.kubernetes.io/pcieRoot");

    static String deviceClass(String name, String condition) {
        return "apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {name: %s, labels: {generated: 'true'}}\nspec: {selectors: [%s]}"
                .formatted(name, selector(condition));
    }

    /** The spec of a claim. Its requests are {@code r0} and so on, so two claims of a pod have the same names. */
    String spec() {
        List<String> requests = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (int i = 0, count = 1 + random.nextInt(5) / 2; i < count; i++) {
            names.add("r" + i);
            if (chance(30)) {
                names.add("r" + i + "/a");
                requests.add("{name: r%d, firstAvailable: [{name: a, %s}, {name: b, %s}, {name: c, %s}]}"
                        .formatted(i, alternative(), alternative(), alternative()));
            } else {
                requests.add("{name: r%d, exactly: {%s}}".formatted(i, alternative()));
            }
        }
        String constraint = "{%s: %s, requests: %s}"
                .formatted(
                        chance(50) ? "matchAttribute" : "distinctAttribute",
                        pick(ATTRIBUTES),
                        names.stream().filter(name -> chance(40)).toList());
        return "{devices: {requests: %s, constraints: [%s]}}".formatted(requests, chance(35) ? constraint : "");
    }

    private String alternative() {
        List<String> classes = Stream.concat(
                        Stream.of("test-card", "test-vnpu", "test-vnpu", "test-share", "test-share", "test-any"),
                        extraClasses.stream())
                .toList();
        return "deviceClassName: %s, %s, selectors: [%s], capacity: {requests: {%s}}"
                .formatted(
                        pick(classes),
                        chance(6) ? "allocationMode: All" : "count: " + (chance(25) ? 2 + random.nextInt(2) : 1),
                        chance(55) ? selector(condition(2)) : "",
                        chance(40) ? pick(CAPACITIES) : "");
    }

    private String condition(int depth) {
        if (depth == 0 || chance(55)) {
            return pick(CONDITIONS).replace("#", Integer.toString(random.nextInt(4)));
        }
        return pick(List.of("(%s) || (%s)", "(%s) || (%s)", "(%s) && (%s)", "!(%s) || (%s)", "(%s) ? (%s) : true"))
                .formatted(condition(depth - 1), condition(depth - 1));
    }

    private static String selector(String condition) {
        return "{cel: {expression: \"%s\"}}"
                .formatted(condition
                        .replaceAll("\\bA\\b", "device.attributes['npu.ascend-dra.io']")
                        .replaceAll("\\bS\\b", "device.attributes['resource.kubernetes.io']")
                        .replaceAll("\\bC\\b", "device.capacity['npu.ascend-dra.io']"));
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
