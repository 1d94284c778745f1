package io.ascenddra.controller.cache;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import io.ascenddra.api.Serialization;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.resource.v1.AllocatedDeviceStatus;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/**
 * Makes the controller's API client skip the large fields that the controller never reads, so that they take no memory
 * even while a list is parsed. A field of a pod or a node that is not listed here always reads as absent.
 */
public final class TrimmedSerialization {
    private TrimmedSerialization() {}

    public static KubernetesSerialization create() {
        return Serialization.create(Serialization.mapper()
                .addMixIn(ObjectMeta.class, Metadata.class)
                .addMixIn(PodSpec.class, PodSpecFields.class)
                .addMixIn(Container.class, ContainerFields.class)
                .addMixIn(ContainerPort.class, PortFields.class)
                .addMixIn(Volume.class, VolumeFields.class)
                .addMixIn(PodStatus.class, PodStatusFields.class)
                .addMixIn(NodeStatus.class, NodeStatusFields.class)
                .addMixIn(AllocatedDeviceStatus.class, DeviceStatusFields.class));
    }

    @JsonIgnoreProperties("managedFields")
    private interface Metadata {}

    @JsonIncludeProperties({
        "activeDeadlineSeconds",
        "affinity",
        "containers",
        "initContainers",
        "nodeName",
        "nodeSelector",
        "overhead",
        "preemptionPolicy",
        "priority",
        "priorityClassName",
        "restartPolicy",
        "schedulingGroup",
        "resourceClaims",
        "resources",
        "schedulerName",
        "schedulingGates",
        "tolerations",
        "topologySpreadConstraints",
        "volumes"
    })
    private interface PodSpecFields {}

    @JsonIncludeProperties({"image", "name", "ports", "resources", "restartPolicy"})
    private interface ContainerFields {}

    @JsonIncludeProperties("hostPort")
    private interface PortFields {}

    @JsonIncludeProperties("persistentVolumeClaim")
    private interface VolumeFields {}

    @JsonIncludeProperties({
        "conditions",
        "containerStatuses",
        "extendedResourceClaimStatus",
        "hostIP",
        "initContainerStatuses",
        "phase",
        "nominatedNodeName",
        "qosClass",
        "startTime",
        "resourceClaimStatuses"
    })
    private interface PodStatusFields {}

    @JsonIncludeProperties({"allocatable", "capacity"})
    private interface NodeStatusFields {}

    @JsonIncludeProperties("driver")
    private interface DeviceStatusFields {}
}
