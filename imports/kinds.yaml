# The `spec` of each custom kind that Slipway emits. `npm run imports` turns this into schemas/crds/ and the bindings.
#
#   Kind/version      under its API group; add /cluster if it has no namespace
#   field             a string          field!        required
#   int, bool, any    as named          port          a number or a string
#   labels            a map of strings  a|b           one of these strings
#   [type]            a list            {}            an object that is not looked into
#
# A listed object is closed: any other field is an error. A test compares all this with the projects' own CRDs.

shared:
  named: &named { name! }
  located: &located { name!, namespace }
  selector: &selector { matchLabels: labels, matchExpressions: [{}] }
  argoSource: &argoSource
    { repoURL!, path, targetRevision, chart, name, ref, tagPrefix, helm: {}, kustomize: {}, directory: {}, plugin: {} }
  parents: &parents [{ name!, namespace, sectionName, port: int, group, kind }]
  streamRoute: &streamRoute
    parentRefs: *parents
    rules!: [{ name, backendRefs!: [{ name!, namespace, port: int, weight: int, group, kind }] }]
  issuer: &issuer { acme: {}, ca: {}, selfSigned: {}, vault: {}, venafi: {} }

argoproj.io:
  Application/v1alpha1:
    project!:
    source: *argoSource
    sources: [*argoSource]
    sourceHydrator: {}
    destination!: { server, name, namespace }
    syncPolicy: { automated: {}, retry: {}, syncOptions: [string], managedNamespaceMetadata: {} }
    ignoreDifferences:
      - { group, kind!, name, namespace, jsonPointers: [string], jqPathExpressions: [string], managedFieldsManagers: [string] }
    info: [{ name!, value! }]
    revisionHistoryLimit: int

kustomize.toolkit.fluxcd.io:
  Kustomization/v1:
    { sourceRef!: { kind!, name!, namespace, apiVersion }, path, interval!, retryInterval, timeout, prune!: bool, wait: bool,
      suspend: bool, force: bool, deletionPolicy: MirrorPrune|Delete|WaitForTermination|Orphan,
      dependsOn: [{ name!, namespace, readyExpr }], decryption: { provider!, secretRef: *named, serviceAccountName },
      healthChecks: [{}], healthCheckExprs: [{ apiVersion!, kind, current!, inProgress, failed }],
      ignore: [{ paths!: [string], target: {} }], targetNamespace, serviceAccountName, kubeConfig: {}, namePrefix, nameSuffix,
      commonMetadata: {}, buildMetadata: [string], components: [string], ignoreMissingComponents: bool, images: [{}],
      patches: [{}], postBuild: {} }

source.toolkit.fluxcd.io:
  GitRepository/v1:
    { url!, ref: { branch, tag, semver, name, commit }, interval!, timeout, suspend: bool, secretRef: *named,
      proxySecretRef: *named, provider, serviceAccountName, ignore, include: [{}], sparseCheckout: [string],
      recurseSubmodules: bool, verify: {} }
  HelmRepository/v1:
    { url!, type: default|oci, interval, timeout, suspend: bool, secretRef: *named, certSecretRef: *named, insecure: bool,
      passCredentials: bool, provider, accessFrom: {} }
  OCIRepository/v1:
    { url!, ref: {}, interval!, timeout, suspend: bool, secretRef: *named, certSecretRef: *named, proxySecretRef: *named,
      insecure: bool, provider, serviceAccountName, layerSelector: {}, ignore, verify: {} }

helm.toolkit.fluxcd.io:
  HelmRelease/v2:
    { chart: {}, chartRef: {}, releaseName, targetNamespace, storageNamespace, values: any, valuesFrom: [{}], interval!,
      timeout, suspend: bool, dependsOn: [{}], install: {}, upgrade: {}, test: {}, rollback: {}, uninstall: {},
      driftDetection: {}, healthCheckExprs: [{}], waitStrategy: {}, maxHistory: int, serviceAccountName, kubeConfig: {},
      persistentClient: bool, commonMetadata: {}, postRenderers: [{}], postRenderStrategy }

bitnami.com:
  SealedSecret/v1alpha1: { encryptedData!: labels, template: { type, immutable: bool, metadata: {}, data: labels }, data }

external-secrets.io:
  ExternalSecret/v1:
    secretStoreRef: { name, kind: SecretStore|ClusterSecretStore }
    data: [{ secretKey!, remoteRef!: {}, sourceRef: {} }]
    dataFrom: [{}]
    target: { name, creationPolicy, deletionPolicy, immutable: bool, template: {}, manifest: {} }
    refreshInterval:
    refreshPolicy: CreatedOnce|Periodic|OnChange
    syncWindows: {}

cert-manager.io:
  Certificate/v1:
    { secretName!, secretTemplate: {}, issuerRef!: { name!, kind, group }, commonName, dnsNames: [string],
      ipAddresses: [string], uris: [string], emailAddresses: [string], otherNames: [{}], subject: {}, literalSubject,
      isCA: bool, nameConstraints: {}, usages: [string], encodeUsagesInRequest: bool, duration, renewBefore,
      renewBeforePercentage: int, renewal: {}, revisionHistoryLimit: int, signatureAlgorithm,
      privateKey: { algorithm: RSA|ECDSA|Ed25519, size: int, encoding, rotationPolicy }, keystores: {},
      additionalOutputFormats: [{}] }
  Issuer/v1: *issuer
  ClusterIssuer/v1/cluster: *issuer

gateway.networking.k8s.io:
  Gateway/v1:
    gatewayClassName!:
    listeners!: [{ name!, protocol!, port!: int, hostname, tls: {}, allowedRoutes: {} }]
    addresses: [{ type, value }]
    allowedListeners: {}
    infrastructure: {}
    tls: {}
  HTTPRoute/v1:
    parentRefs: *parents
    hostnames: [string]
    rules:
      - name:
        matches: [{ path: {}, headers: [{}], queryParams: [{}], method }]
        filters: [{}]
        backendRefs: [{ name!, namespace, port: int, weight: int, group, kind, filters: [{}] }]
        timeouts: { request, backendRequest }
  GRPCRoute/v1:
    { parentRefs: *parents, hostnames: [string], rules: [{ name, matches: [{}], filters: [{}], backendRefs: [{}] }] }
  TCPRoute/v1: *streamRoute
  UDPRoute/v1: *streamRoute
  ReferenceGrant/v1beta1: { from!: [{ group!, kind!, namespace! }], to!: [{ group!, kind!, name }] }

traefik.io:
  Middleware/v1alpha1:
    { addPrefix: {}, stripPrefix: {}, stripPrefixRegex: {}, replacePath: {}, replacePathRegex: {}, redirectScheme: {},
      redirectRegex: {}, forwardAuth: {}, basicAuth: {}, digestAuth: {}, ipAllowList: {}, ipWhiteList: {},
      passTLSClientCert: {}, buffering: {}, rateLimit: {}, inFlightReq: {}, circuitBreaker: {}, retry: {}, errors: {},
      headers: {}, compress: {}, contentType: {}, encodedCharacters: {}, grpcWeb: {}, chain: {}, plugin: {} }
  MiddlewareTCP/v1alpha1: { ipAllowList: {}, ipWhiteList: {}, inFlightConn: {} }
  IngressRoute/v1alpha1:
    routes!: [{ match!, kind: Rule, priority: int, middlewares: [*located], services: [{}], syntax, observability: {} }]
    entryPoints: [string]
    ingressClassName:
    parentRefs: [*located]
    tls: { secretName, certResolver, domains: [{}], options: *located, store: *located }
  IngressRouteTCP/v1alpha1:
    routes!: [{ match!, priority: int, middlewares: [*located], services: [{}], syntax }]
    entryPoints: [string]
    ingressClassName:
    tls: {}
  IngressRouteUDP/v1alpha1: { routes!: [{ services: [{}] }], entryPoints: [string], ingressClassName }
  ServersTransport/v1alpha1:
    { forwardingTimeouts: { dialTimeout: port, responseHeaderTimeout: port, idleConnTimeout: port, readIdleTimeout: port,
        pingTimeout: port }, maxIdleConnsPerHost: int, disableHTTP2: bool, serverName, insecureSkipVerify: bool,
      rootCAs: [{}], rootCAsSecrets: [string], certificatesSecrets: [string], cipherSuites: [string], minVersion,
      maxVersion, peerCertURI, peerCertSANs: [{}], spiffe: {} }
  TraefikService/v1alpha1: { weighted: {}, mirroring: {}, failover: {}, highestRandomWeight: {} }

k8s.nginx.org:
  VirtualServer/v1:
    { host, ingressClassName, listener: { http, https }, tls: { secret, redirect: {}, cert-manager: {} },
      policies: [{ name, namespace }], upstreams: [{}], routes: [{}], gunzip: bool, dos, externalDNS: {},
      add-header-inherit, http-snippets, server-snippets }
  VirtualServerRoute/v1: { host, ingressClassName, upstreams: [{}], subroutes: [{}] }
  TransportServer/v1:
    { listener: { name, protocol }, host, ingressClassName, tls: { secret }, upstreams: [{}], action: { pass },
      upstreamParameters: {}, sessionParameters: { timeout }, serverSnippets, streamSnippets }
  GlobalConfiguration/v1: { listeners: [{ name, protocol, port: int, ssl: bool, ipv4, ipv6 }] }
  Policy/v1:
    { ingressClassName, accessControl: {}, externalAuth: {}, basicAuth: {}, apiKey: {}, jwt: {}, oidc: {}, ingressMTLS: {},
      egressMTLS: {}, rateLimit: {}, cache: {}, cors: {}, hsts: {}, waf: {} }

route.openshift.io:
  Route/v1:
    { host, subdomain, path, wildcardPolicy, to!: { kind, name!, weight: int },
      alternateBackends: [{ kind, name!, weight: int }], port: { targetPort!: port }, httpHeaders: {},
      tls: { termination!: edge|reencrypt|passthrough, insecureEdgeTerminationPolicy, externalCertificate: { name },
        certificate, key, caCertificate, destinationCACertificate } }

cloud.google.com:
  BackendConfig/v1:
    { timeoutSec: int, healthCheck: {}, securityPolicy: { name }, iap: {}, cdn: {}, connectionDraining: {},
      sessionAffinity: {}, customRequestHeaders: {}, customResponseHeaders: {}, logging: {} }

networking.gke.io:
  FrontendConfig/v1beta1: { redirectToHttps: { enabled: bool, responseCodeName }, sslPolicy }
  ManagedCertificate/v1: { domains: [string] }

monitoring.coreos.com:
  ServiceMonitor/v1:
    { selector!: *selector, namespaceSelector: { any: bool, matchNames: [string] }, selectorMechanism,
      endpoints!: [{ port, targetPort: port, path, scheme, params: {}, interval, scrapeTimeout, honorLabels: bool,
        honorTimestamps: bool, trackTimestampsStaleness: bool, relabelings: [{}], metricRelabelings: [{}], tlsConfig: {},
        authorization: {}, basicAuth: {}, oauth2: {}, bearerTokenFile, bearerTokenSecret: {}, enableHttp2: bool,
        followRedirects: bool, filterRunning: bool, proxyUrl, noProxy, proxyConnectHeader: {}, proxyFromEnvironment: bool }],
      jobLabel, targetLabels: [string], podTargetLabels: [string], attachMetadata: {}, serviceDiscoveryRole, scrapeClass,
      scrapeProtocols: [string], fallbackScrapeProtocol, sampleLimit: int, targetLimit: int, labelLimit: int,
      labelNameLengthLimit: int, labelValueLengthLimit: int, keepDroppedTargets: int, bodySizeLimit,
      scrapeClassicHistograms: bool, scrapeNativeHistograms: bool, convertClassicHistogramsToNHCB: bool,
      nativeHistogramBucketLimit: int, nativeHistogramMinBucketFactor: port }
  PrometheusRule/v1:
    groups:
      - { name!, interval, limit: int, labels: labels, query_offset, partial_response_strategy,
          rules: [{ alert, record, expr!: port, for, keep_firing_for, labels: labels, annotations: labels }] }

operators.coreos.com:
  CatalogSource/v1alpha1:
    { sourceType!, address, image, configMap, displayName, description, publisher, icon: {}, priority: int,
      secrets: [string], grpcPodConfig: {}, updateStrategy: {} }
  Subscription/v1alpha1: { name!, source!, sourceNamespace!, channel, startingCSV, installPlanApproval, config: {} }
  OperatorGroup/v1:
    { targetNamespaces: [string], selector: *selector, serviceAccountName, staticProvidedAPIs: bool, upgradeStrategy }

hive.openshift.io:
  ClusterDeployment/v1:
    { clusterName!, baseDomain!, platform!: {}, pullSecretRef: { name }, clusterInstallRef: {}, provisioning: {},
      preserveOnDelete: bool, installed: bool, clusterMetadata: {}, clusterPoolRef: {}, controlPlaneConfig: {},
      certificateBundles: [{}], ingress: [{}], manageDNS: bool, powerState, hibernateAfter, installAttemptsLimit: int,
      boundServiceAccountSigningKeySecretRef: {} }
  ClusterImageSet/v1/cluster: { releaseImage! }

extensions.hive.openshift.io:
  AgentClusterInstall/v1beta1:
    { clusterDeploymentRef!: { name }, imageSetRef: *named, networking!: {}, provisionRequirements!: {}, apiVIP,
      apiVIPs: [string], ingressVIP, ingressVIPs: [string], loadBalancer: {}, platformType, external: {}, sshPublicKey,
      proxy: {}, holdInstallation: bool, mastersSchedulable: bool, controlPlane: {}, arbiter: {}, compute: [{}],
      diskEncryption: {}, ignitionEndpoint: {}, manifestsConfigMapRef: {}, manifestsConfigMapRefs: [{}],
      mirrorRegistryRef: {}, ntpSources: [string], clusterMetadata: {} }

agent-install.openshift.io:
  InfraEnv/v1beta1:
    { pullSecretRef!: { name }, clusterRef: { name, namespace }, sshAuthorizedKey, proxy: {}, ignitionConfigOverride,
      nmStateConfigLabelSelector: *selector, agentLabels: labels, agentApproval: {}, cpuArchitecture, imageType,
      osImageVersion, ipxeScriptType, kernelArguments: [{}], ntpSources: [string], additionalNTPSources: [string],
      additionalTrustBundle, mirrorRegistryRef: {}, networkDiscoveryDelaySeconds: int }
  NMStateConfig/v1beta1: { config: {}, interfaces: [{ name!, macAddress! }] }

metal3.io:
  BareMetalHost/v1alpha1:
    { online!: bool, bmc: {}, bootMACAddress, bootMode: UEFI|UEFISecureBoot|legacy, automatedCleaningMode: metadata|disabled,
      rootDeviceHints: {}, architecture, description, hardwareProfile, inspectionMode, externallyProvisioned: bool,
      disablePowerOff: bool, consumerRef: {}, image: {}, customDeploy: {}, userData: {}, metaData: {}, networkData: {},
      networkInterfaces: [{}], preprovisioningNetworkDataName, firmware: {}, raid: {}, taints: [{}] }

hypershift.openshift.io:
  NodePool/v1beta1:
    { clusterName!, release!: { image! }, platform!: {}, management!: {}, replicas: int, autoScaling: {}, arch,
      config: [{}], tuningConfig: [{}], nodeLabels: labels, taints: [{}], nodeDrainTimeout, nodeVolumeDetachTimeout,
      pausedUntil }

operator.tinysystems.io:
  TinyModule/v1alpha1: { image }
  TinyNode/v1alpha1: { module!, component!, ports: [{}], edges: [{}] }
  TinySignal/v1alpha1: { node!, port!, data, edgeID, traceID }
