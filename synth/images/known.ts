// Where custom resources keep whole image references.

/** The image fields of the pod spec at a path. */
function podSpec(at: string): string[] {
  return [`${at}.initContainers[].image`, `${at}.containers[].image`, `${at}.volumes[].image.reference`];
}

function tektonTask(at: string): string[] {
  return [`${at}.steps[].image`, `${at}.sidecars[].image`, `${at}.stepTemplate.image`];
}

function argoTemplates(at: string): string[] {
  const fields = ['container', 'script', 'initContainers[]', 'sidecars[]', 'containerSet.containers[]'];
  return fields.map((field) => `${at}.templates[].${field}.image`);
}

const IMAGE = ['spec.image'];
const TEMPLATE = podSpec('spec.template.spec');
const MONITORING = [...IMAGE, 'spec.thanos.image', ...podSpec('spec')];
const CSV_PODS = podSpec('spec.install.spec.deployments[].spec.template.spec');

export const KNOWN_PATHS: Readonly<Record<string, readonly string[]>> = {
  'Alertmanager.monitoring.coreos.com': MONITORING,
  'Prometheus.monitoring.coreos.com': MONITORING,
  'PrometheusAgent.monitoring.coreos.com': MONITORING,
  'ThanosRuler.monitoring.coreos.com': MONITORING,
  'CatalogSource.operators.coreos.com': IMAGE,
  'ClusterServiceVersion.operators.coreos.com': [...CSV_PODS, 'spec.relatedImages[].image'],
  'ClusterCatalog.olm.operatorframework.io': ['spec.source.image.ref'],
  'TinyModule.operator.tinysystems.io': IMAGE,
  'Service.serving.knative.dev': TEMPLATE,
  'Configuration.serving.knative.dev': TEMPLATE,
  'ScaledJob.keda.sh': podSpec('spec.jobTargetRef.template.spec'),
  'JobSet.jobset.x-k8s.io': podSpec('spec.replicatedJobs[].template.spec.template.spec'),
  'CloneSet.apps.kruise.io': TEMPLATE,
  'StatefulSet.apps.kruise.io': TEMPLATE,
  'DaemonSet.apps.kruise.io': TEMPLATE,
  'Task.tekton.dev': tektonTask('spec'),
  'TaskRun.tekton.dev': tektonTask('spec.taskSpec'),
  'Pipeline.tekton.dev': [...tektonTask('spec.tasks[].taskSpec'), ...tektonTask('spec.finally[].taskSpec')],
  'Workflow.argoproj.io': argoTemplates('spec'),
  'WorkflowTemplate.argoproj.io': argoTemplates('spec'),
  'ClusterWorkflowTemplate.argoproj.io': argoTemplates('spec'),
  'CronWorkflow.argoproj.io': argoTemplates('spec.workflowSpec'),
  'Cluster.postgresql.cnpg.io': ['spec.imageName'],
  'RabbitmqCluster.rabbitmq.com': IMAGE,
  'OpenTelemetryCollector.opentelemetry.io': [...IMAGE, 'spec.targetAllocator.image'],
  'Elasticsearch.elasticsearch.k8s.elastic.co': [...IMAGE, ...podSpec('spec.nodeSets[].podTemplate.spec')],
  'Kibana.kibana.k8s.elastic.co': [...IMAGE, ...podSpec('spec.podTemplate.spec')],
};

/** Where a kind names a chart that is rendered in the cluster, so that synthesis never sees its images. */
export const CHART_PATHS: Readonly<Record<string, readonly string[]>> = {
  'HelmRelease.helm.toolkit.fluxcd.io': ['spec.chart.spec.chart', 'spec.chartRef.name'],
  'HelmChart.helm.cattle.io': ['spec.chart'],
  'Application.argoproj.io': ['spec.source.chart', 'spec.sources[].chart'],
};
