import { missingJob, ROUNDED, type AlertDefinition } from './definition';

const JOB = 'job="kube-state-metrics"';
const POD = '{{ $labels.namespace }}/{{ $labels.pod }}';
const CONTAINER = `Container {{ $labels.container }} of pod ${POD}`;

/** Leaves out an object in its first five minutes, when it is expected to be unready. */
function settled(kind: string): string {
  const identity = kind === 'node' ? kind : `namespace, ${kind}`;
  return `unless on (${identity}) time() - kube_${kind}_created{${JOB}} < 300`;
}

function shortOfPods(kind: string, wanted: string, ready: string): AlertDefinition {
  const label = kind.toLowerCase();
  return {
    name: `${kind}ShortOfPods`,
    severity: 'warning',
    duration: '15m',
    expression: `max by (namespace, ${label}) (kube_${label}_${wanted}{${JOB}} - kube_${label}_${ready}{${JOB}}) > 0
      ${settled(label)}`,
    summary: `Describe the ${kind} and its unready pods; their events say what holds them back.`,
    description: `${kind} {{ $labels.namespace }}/{{ $labels.${label} }} lacks ${ROUNDED} of its ready pods.`,
  };
}

export const WORKLOAD_ALERTS: readonly AlertDefinition[] = [
  missingJob(
    'KubeStateMetricsMissing',
    JOB,
    'kube-state-metrics',
    'Restore kube-state-metrics; until then no workload alert can fire.',
  ),
  {
    name: 'NodeNotReady',
    severity: 'warning',
    duration: '10m',
    expression: `max by (node) (kube_node_status_condition{${JOB},condition="Ready",status!="true"}) == 1
      unless on (node) kube_node_spec_unschedulable{${JOB}} == 1
      ${settled('node')}`,
    summary: "Check the machine and its kubelet's log. Cordon the node if this is planned.",
    description: 'Node {{ $labels.node }} is not ready.',
  },
  {
    name: 'NodeUnderPressure',
    severity: 'warning',
    duration: '5m',
    expression: `max by (node, condition) (kube_node_status_condition{${JOB},condition=~".+Pressure",status="true"}) == 1`,
    summary: 'Free what the node is short of, or add nodes; its kubelet is evicting pods.',
    description: 'Node {{ $labels.node }} reports {{ $labels.condition }}.',
  },
  {
    name: 'ContainerKeepsRestarting',
    severity: 'warning',
    duration: '10m',
    // The back-off between restarts reaches five minutes, so a loop always shows in both windows.
    expression: `max by (namespace, pod, container) (
        increase(kube_pod_container_status_restarts_total{${JOB}}[30m]) > 3
        and increase(kube_pod_container_status_restarts_total{${JOB}}[10m]) > 0
        and kube_pod_container_status_restarts_total{${JOB}}
      ) ${settled('pod')}`,
    summary: 'Read why it ended with `kubectl logs --previous`, and roll back if a release began it.',
    description: `${CONTAINER} restarted about ${ROUNDED} times in half an hour.`,
  },
  {
    name: 'ContainerOutOfMemory',
    severity: 'warning',
    duration: '0s',
    expression: `max by (namespace, pod, container) (
        kube_pod_container_status_last_terminated_reason{${JOB},reason="OOMKilled"} == 1
        and on (namespace, pod, container) increase(kube_pod_container_status_restarts_total{${JOB}}[15m]) > 0
      )`,
    summary: "Raise the container's memory limit, or look for a leak.",
    description: `${CONTAINER} was killed for lack of memory.`,
  },
  {
    name: 'PodStuckPending',
    severity: 'warning',
    duration: '10m',
    expression: `max by (namespace, pod) (kube_pod_status_phase{${JOB},phase="Pending"}) == 1
      ${settled('pod')}`,
    summary: 'Describe the pod; its events say whether it lacks a node, a volume, an image or a Secret.',
    description: `Pod ${POD} has not started.`,
  },
  shortOfPods('Deployment', 'spec_replicas', 'status_replicas_available'),
  shortOfPods('StatefulSet', 'replicas', 'status_replicas_ready'),
  shortOfPods('DaemonSet', 'status_desired_number_scheduled', 'status_number_ready'),
  {
    name: 'DeploymentRolloutStalled',
    severity: 'warning',
    duration: '5m',
    expression: `max by (namespace, deployment) (
        kube_deployment_status_condition{${JOB},condition="Progressing",status="false"}
      ) == 1`,
    summary: 'Mend the new pods, or go back with `kubectl rollout undo`.',
    description: 'The rollout of Deployment {{ $labels.namespace }}/{{ $labels.deployment }} has passed its deadline.',
  },
  {
    name: 'JobFailed',
    severity: 'warning',
    duration: '1m',
    expression: `max by (namespace, job_name) (kube_job_failed{${JOB},condition="true"}) == 1`,
    summary: "Read the logs of the Job's pods, run it again if need be, and delete the failed Job to end this alert.",
    description: 'Job {{ $labels.namespace }}/{{ $labels.job_name }} has used up its retries or its time.',
  },
  {
    name: 'AutoscalerAtMaximum',
    severity: 'warning',
    duration: '30m',
    expression: `max by (namespace, horizontalpodautoscaler) (
        kube_horizontalpodautoscaler_status_desired_replicas{${JOB}}
        >= (kube_horizontalpodautoscaler_spec_max_replicas{${JOB}} > kube_horizontalpodautoscaler_spec_min_replicas{${JOB}})
      )`,
    summary: 'Raise maxReplicas, or find out where the load comes from.',
    description: `Autoscaler {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }} is at its limit of ${ROUNDED} pods.`,
  },
];
