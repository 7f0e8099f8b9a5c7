# What the API server puts in a field of kinds.yaml that is left out or null. The paths are those of rules.yaml.
# `npm run imports` adds this to schemas/crds/, and a test compares it with the projects' own CRDs.

shared:
  parents: &parents { 'parentRefs[].group': gateway.networking.k8s.io, 'parentRefs[].kind': Gateway }
  route: &route
    <<: *parents
    rules[].backendRefs[].group: ''
    rules[].backendRefs[].kind: Service
    rules[].backendRefs[].weight: 1
  everyPath: &everyPath { type: PathPrefix, value: / }

Kustomization.kustomize.toolkit.fluxcd.io: { force: false }
GitRepository.source.toolkit.fluxcd.io: { timeout: 60s }
HelmRepository.source.toolkit.fluxcd.io: { provider: generic }
OCIRepository.source.toolkit.fluxcd.io: { provider: generic, timeout: 60s }

ExternalSecret.external-secrets.io:
  refreshInterval: 1h0m0s
  target: { creationPolicy: Owner, deletionPolicy: Retain }
  target.creationPolicy: Owner
  target.deletionPolicy: Retain

Gateway.gateway.networking.k8s.io:
  listeners[].allowedRoutes: { namespaces: { from: Same } }
  addresses[].type: IPAddress
HTTPRoute.gateway.networking.k8s.io:
  <<: *route
  rules: [{ matches: [{ path: *everyPath }] }]
  rules[].matches: [{ path: *everyPath }]
  rules[].matches[].path: *everyPath
GRPCRoute.gateway.networking.k8s.io: *parents
TCPRoute.gateway.networking.k8s.io: *route
UDPRoute.gateway.networking.k8s.io: *route

Route.route.openshift.io:
  wildcardPolicy: None
  '{to,alternateBackends[]}.kind': Service
  '{to,alternateBackends[]}.weight': 100

BackendConfig.cloud.google.com: { securityPolicy.name: '' }
FrontendConfig.networking.gke.io: { redirectToHttps.enabled: false }

OperatorGroup.operators.coreos.com: { '': { upgradeStrategy: Default }, upgradeStrategy: Default }
ClusterDeployment.hive.openshift.io: { pullSecretRef.name: '' }
AgentClusterInstall.extensions.hive.openshift.io: { clusterDeploymentRef.name: '' }
InfraEnv.agent-install.openshift.io:
  { pullSecretRef.name: '', cpuArchitecture: x86_64, ipxeScriptType: DiscoveryImageAlways }
BareMetalHost.metal3.io: { automatedCleaningMode: metadata }
NodePool.hypershift.openshift.io: { arch: amd64 }
