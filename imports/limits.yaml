# What the fields of kinds.yaml may hold. `npm run imports` adds this to schemas/crds/, and not to the bindings.
#
#   Kind.group:
#     a path, as in rules.yaml:   a|b      one of these strings; an empty one counts
#                                 1..16    the bounds of a number, or of a list's length
#                                 [a, b]   an object that needs these fields
#                                 *format  a string of that form
#
# A test compares all this with the projects' own CRDs.

needSpec:
  [Application, SealedSecret, Issuer, ClusterIssuer, Gateway, HTTPRoute, GRPCRoute, TCPRoute, UDPRoute, ReferenceGrant,
   Middleware, MiddlewareTCP, IngressRoute, IngressRouteTCP, IngressRouteUDP, ServersTransport, TraefikService, Route,
   ServiceMonitor, PrometheusRule, CatalogSource, Subscription, AgentClusterInstall]

formats:
  - &label { pattern: '^[a-z\d]([a-z\d-]*[a-z\d])?$', maxLength: 63 }
  - &domain { pattern: '^[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$', maxLength: 253 }
  - &group { pattern: '^([a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*)?$', maxLength: 253 }
  - &host { pattern: '^(\*\.)?([a-z\d]([a-z\d-]*[a-z\d])?\.)*[a-z\d]([a-z\d-]*[a-z\d])?$', maxLength: 253 }
  - &kind { pattern: '^[A-Za-z]([A-Za-z\d-]*[A-Za-z\d])?$', maxLength: 63 }
  - &fluxInterval { pattern: '^(\d+(\.\d+)?(h|m|s|ms))+$' }
  - &fluxFetchTimeout { pattern: '^(\d+(\.\d+)?(m|s|ms))+$' }
  - &prometheusDuration { pattern: '^(0|(\d+y)?(\d+w)?(\d+d)?(\d+h)?(\d+m)?(\d+s)?(\d+ms)?)$' }

shared:
  issuer: &issuer { acme: [server, privateKeySecretRef], ca: [secretName], vault: [server, path, auth], venafi: [zone] }
  route: &route
    parentRefs: ..32
    parentRefs[].port: 1..65535
    parentRefs[].namespace: *label
    parentRefs[].group: *group
    parentRefs[].kind: *kind
    '{parentRefs[].sectionName,rules[].name}': *domain
    rules[].backendRefs[].port: 1..65535
    rules[].backendRefs[].weight: 0..1000000
    rules[].backendRefs[].namespace: *label
    rules[].backendRefs[].group: *group
    rules[].backendRefs[].kind: *kind
  streamRoute: &streamRoute { <<: *route, rules: 1..1, 'rules[].backendRefs': 1..16 }
  webRoute: &webRoute
    <<: *route
    hostnames: ..16
    hostnames[]: *host
    rules[].matches: ..64
    rules[].{filters,backendRefs,backendRefs[].filters,matches[].headers}: ..16
    rules[].{filters,backendRefs[].filters}[]: [type]
    rules[].matches[].headers[]: [name, value]
    rules[].matches[].headers[].type: Exact|RegularExpression

Application.argoproj.io: { sourceHydrator: [drySource, syncSource] }

Kustomization.kustomize.toolkit.fluxcd.io:
  '{interval,retryInterval,timeout}': *fluxInterval
  sourceRef.kind: GitRepository|OCIRepository|Bucket|ExternalArtifact
  decryption.provider: sops
  buildMetadata[]: originAnnotations|transformerAnnotations
  healthChecks[]: [kind, name]
  images[]: [name]
  patches[]: [patch]
GitRepository.source.toolkit.fluxcd.io:
  url: { pattern: '^(https?|ssh)://.*$' }
  interval: *fluxInterval
  timeout: *fluxFetchTimeout
  provider: generic|aws|azure|github
  include[]: [repository]
  verify: [secretRef]
HelmRepository.source.toolkit.fluxcd.io:
  url: { pattern: '^(https?|oci)://.*$' }
  interval: *fluxInterval
  timeout: *fluxFetchTimeout
  provider: generic|aws|azure|gcp
  accessFrom: [namespaceSelectors]
OCIRepository.source.toolkit.fluxcd.io:
  url: { pattern: '^oci://.*$' }
  interval: *fluxInterval
  timeout: *fluxFetchTimeout
  provider: generic|aws|azure|gcp
HelmRelease.helm.toolkit.fluxcd.io:
  '{interval,timeout}': *fluxInterval
  chart: [spec]
  chart.spec: [chart, sourceRef]
  '{chartRef,valuesFrom[]}': [kind, name]
  '{dependsOn[],waitStrategy}': [name]
  healthCheckExprs[]: [apiVersion, current]
  postRenderStrategy: nohooks|combined|separate

ExternalSecret.external-secrets.io:
  '{secretStoreRef,target}.name': *domain
  data[].secretKey: { pattern: '^[\w.-]+$', maxLength: 253 }
  data[].remoteRef: [key]
  target.creationPolicy: Owner|Orphan|Merge|CreateOrMerge|None
  target.deletionPolicy: Retain|Delete|Merge
  target.manifest: [apiVersion, kind]
  syncWindows: [kind, windows]

Certificate.cert-manager.io:
  usages[]: >-
    any|server auth|client auth|signing|digital signature|content commitment|key encipherment|data encipherment|
    key agreement|cert sign|crl sign|encipher only|decipher only|code signing|ocsp signing|email protection|s/mime|
    timestamping|ipsec end system|ipsec tunnel|ipsec user|microsoft sgc|netscape sgc
  signatureAlgorithm: SHA256WithRSA|SHA384WithRSA|SHA512WithRSA|ECDSAWithSHA256|ECDSAWithSHA384|ECDSAWithSHA512|PureEd25519
  privateKey.encoding: PKCS1|PKCS8
  privateKey.rotationPolicy: Always|Never
  additionalOutputFormats[]: [type]
Issuer.cert-manager.io: *issuer
ClusterIssuer.cert-manager.io: *issuer

Gateway.gateway.networking.k8s.io:
  listeners: 1..64
  listeners[].name: *domain
  listeners[].hostname: *host
  listeners[].port: 1..65535
  listeners[].tls.mode: Terminate|Passthrough
  listeners[].allowedRoutes.namespaces.from: Same|All|Selector
  addresses: ..16
HTTPRoute.gateway.networking.k8s.io:
  <<: *webRoute
  rules: 1..16
  rules[].matches[].path.type: Exact|PathPrefix|RegularExpression
  rules[].matches[].method: GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|CONNECT|TRACE
  rules[].matches[].queryParams: ..16
  rules[].matches[].queryParams[]: [name, value]
  rules[].timeouts.{request,backendRequest}: { pattern: '^(\d{1,5}(h|m|s|ms)){1,4}$' }
GRPCRoute.gateway.networking.k8s.io: { <<: *webRoute, rules: ..16, 'rules[].backendRefs[]': [name] }
TCPRoute.gateway.networking.k8s.io: *streamRoute
UDPRoute.gateway.networking.k8s.io: *streamRoute
ReferenceGrant.gateway.networking.k8s.io:
  '{from,to}': 1..16
  '{from,to}[].group': *group
  '{from,to}[].kind': *kind
  from[].namespace: *label

IngressRoute.traefik.io: { 'routes[].services[]': [name] }
IngressRouteTCP.traefik.io: { 'routes[].services[]': [name, port], 'routes[].syntax': v2|v3 }
IngressRouteUDP.traefik.io: { 'routes[].services[]': [name, port] }
ServersTransport.traefik.io:
  maxIdleConnsPerHost: -1..
  forwardingTimeouts.{dial,responseHeader,idleConn,readIdle,ping}Timeout: { pattern: '^(\d+(h|[nuµm]?s|m)?)+$' }
TraefikService.traefik.io: { mirroring: [name], failover: [service, fallback, errors] }

VirtualServer.k8s.nginx.org: { add-header-inherit: on|off|merge }
Policy.k8s.nginx.org:
  { externalAuth: [authServiceName], cache: [cacheZoneName, cacheZoneSize], cors: [allowOrigin], hsts: [maxAge] }

Route.route.openshift.io:
  '{host,subdomain}':
    pattern: '^([A-Za-z\d]([A-Za-z\d-]{0,61}[A-Za-z\d])?\.)*[A-Za-z\d]([A-Za-z\d-]{0,61}[A-Za-z\d])?$'
    maxLength: 253
  path: { pattern: ^/ }
  wildcardPolicy: None|Subdomain|
  alternateBackends: ..3
  '{to,alternateBackends[]}.kind': Service|
  '{to,alternateBackends[]}.weight': 0..256
  tls.insecureEdgeTerminationPolicy: Allow|Redirect|None|

ManagedCertificate.networking.gke.io:
  domains: ..100
  domains[]: { pattern: '^([a-z\d]([a-z\d-]*[a-z\d])?\.)+[a-z][a-z\d-]*[a-z\d]$' }

ServiceMonitor.monitoring.coreos.com:
  selector.matchExpressions[]: [key, operator]
  selectorMechanism: RelabelConfig|RoleSelector
  serviceDiscoveryRole: Endpoints|EndpointSlice
  endpoints[].{interval,scrapeTimeout}: *prometheusDuration
  endpoints[].scheme: http|https|HTTP|HTTPS
  endpoints[].proxyUrl: { pattern: '^(https?|socks5)://.+$' }
  endpoints[].oauth2: [clientId, clientSecret, tokenUrl]
  endpoints[].bearerTokenSecret: [key]
  endpoints[].{relabelings,metricRelabelings}[].action: >-
    replace|keep|drop|keepequal|dropequal|hashmod|labelmap|labeldrop|labelkeep|lowercase|uppercase|
    Replace|Keep|Drop|KeepEqual|DropEqual|HashMod|LabelMap|LabelDrop|LabelKeep|Lowercase|Uppercase
  '{scrapeProtocols[],fallbackScrapeProtocol}':
    PrometheusProto|PrometheusText0.0.4|PrometheusText1.0.0|OpenMetricsText0.0.1|OpenMetricsText1.0.0
  '{sample,target,label,labelNameLength,labelValueLength,nativeHistogramBucket}Limit': 0..
  keepDroppedTargets: 0..
  bodySizeLimit: { pattern: '(^0|\d([KMGTPE]i?)?B)$' }
PrometheusRule.monitoring.coreos.com:
  groups[].{interval,query_offset,rules[].for,rules[].keep_firing_for}: *prometheusDuration
  groups[].partial_response_strategy: { pattern: '(?i)^(warn|abort)?$' }

CatalogSource.operators.coreos.com: { icon: [base64data, mediatype] }
OperatorGroup.operators.coreos.com:
  { 'selector.matchExpressions[]': [key, operator], upgradeStrategy: Default|TechPreviewUnsafeFailForward }

ClusterDeployment.hive.openshift.io:
  clusterInstallRef: [group, version, kind, name]
  clusterMetadata: [clusterID, infraID, adminKubeconfigSecretRef]
  clusterPoolRef: [namespace, poolName]
  certificateBundles[]: [name, certificateSecretRef]
  ingress: ..16
  ingress[]: [name, domain]
  powerState: Running|Hibernating|
  hibernateAfter: { pattern: '^(\d+(\.\d+)?(h|[nuµm]?s|m))+$' }
AgentClusterInstall.extensions.hive.openshift.io:
  provisionRequirements: [controlPlaneAgents]
  '{apiVIPs,ingressVIPs}': ..2
  platformType: BareMetal|VSphere|Nutanix|External|None|
  '{controlPlane,arbiter,compute[],manifestsConfigMapRefs[]}': [name]
  mirrorRegistryRef: [name, namespace]
  clusterMetadata: [clusterID, infraID, adminKubeconfigSecretRef]
InfraEnv.agent-install.openshift.io:
  nmStateConfigLabelSelector.matchExpressions[]: [key, operator]
  ipxeScriptType: DiscoveryImageAlways|BootOrderControl|
  mirrorRegistryRef: [name, namespace]
  networkDiscoveryDelaySeconds: 0..
NMStateConfig.agent-install.openshift.io:
  interfaces: 1..
  interfaces[].macAddress: { pattern: '^[\dA-Fa-f]{2}(:[\dA-Fa-f]{2}){5}$' }
BareMetalHost.metal3.io:
  bmc: [address, credentialsName]
  bootMACAddress: { pattern: '[\dA-Fa-f]{2}(:[\dA-Fa-f]{2}){5}' }
  inspectionMode: agent|fast|disabled
  image: [url]
  customDeploy: [method]
  taints[]: [key, effect]
NodePool.hypershift.openshift.io:
  platform: [type]
  management: [upgradeType]
  autoScaling: [min, max]
  arch: amd64|arm64|ppc64le|s390x
  '{config,tuningConfig}': ..10
  taints: ..50
  taints[]: [key, effect]

TinyNode.operator.tinysystems.io: { 'ports[]': [port], 'edges[]': [id, flowID, port, to] }
