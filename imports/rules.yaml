# The CEL rules of the kinds in kinds.yaml. `npm run imports` adds them to schemas/crds/.
#
#   Kind.group:
#     a path in spec, with [] for each entry of a list, {a,b} for several, or '' for spec itself:
#       what the user is told: the rule
#
# A rule supplies defaults with orValue, since defaults.yaml leaves out the open objects. Where a rule starts with tests
# such as `!has(self.x) ||` and one holds, the CEL library is not loaded. A test compares all this with an API server.

shared:
  immutable: &immutable { it cannot change: self == oldSelf }
  kubeConfig: &kubeConfig
    set exactly one of configMapRef and secretRef: has(self.configMapRef) != has(self.secretRef)
  issuer: &issuer
    venafi:
      set exactly one of tpp, cloud and ngts: '[has(self.tpp), has(self.cloud), has(self.ngts)].exists_one(set, set)'
  parents: &parents
    a parent that is named twice needs another sectionName each time: >-
      self.all(a, self.exists_one(b, a.name == b.name
      && a.?namespace.orValue('') == b.?namespace.orValue('')
      && a.?kind.orValue('Gateway') == b.?kind.orValue('Gateway')
      && a.?group.orValue('gateway.networking.k8s.io') == b.?group.orValue('gateway.networking.k8s.io')
      && (a.?sectionName.orValue('') in ['', b.?sectionName.orValue('')] || b.?sectionName.orValue('') == '')))
  backend: &backend
    a Service needs a port: has(self.port) || self.?group.orValue('') != '' || self.?kind.orValue('Service') != 'Service'
  matchCount: &matchCount
    a route may have 128 matches in all: self.map(rule, size(rule.?matches.orValue([1]))).sum() <= 128
  filters: &filters
    only RequestMirror and ExtensionRef may be repeated: >-
      self.all(a, a.type in ['RequestMirror', 'ExtensionRef'] || self.exists_one(b, a.type == b.type))
    RequestRedirect and URLRewrite exclude each other: size(self.filter(f, f.type in ['RequestRedirect', 'URLRewrite'])) < 2
  filter: &filter
    a filter has the one field that its type names: >-
      {'RequestHeaderModifier': has(self.requestHeaderModifier), 'ResponseHeaderModifier': has(self.responseHeaderModifier),
      'RequestMirror': has(self.requestMirror), 'RequestRedirect': has(self.requestRedirect), 'CORS': has(self.cors),
      'URLRewrite': has(self.urlRewrite), 'ExtensionRef': has(self.extensionRef)}.all(name, set, set == (self.type == name))
  mirror: &mirror
    percent and fraction exclude each other: '!has(self.percent) || !has(self.fraction)'
    a fraction is at most 1: '!has(self.fraction) || self.fraction.numerator <= self.fraction.?denominator.orValue(100)'
  newPath: &newPath
    a new path has the one field that its type names: >-
      has(self.replaceFullPath) == (self.type == 'ReplaceFullPath')
      && has(self.replacePrefixMatch) == (self.type == 'ReplacePrefixMatch')
  loneStar: &loneStar { "'*' must be the only entry": "size(self) < 2 || !('*' in self)" }
  labelKeys: &labelKeys
    each key must be that of a label: >-
      self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?([A-Za-z0-9][-\\w.]{0,61})?[A-Za-z0-9]$')
      && size(key.split('/')[0]) < 253)
  streamRoute: &streamRoute { parentRefs: *parents, 'rules[].backendRefs[]': *backend }
  header: &header
    the router keeps this header to itself: "!(self.name.lowerAscii() in ['strict-transport-security', 'proxy', 'cookie', 'set-cookie'])"
    set goes with the type Set, and only with it: has(self.action.set) == (self.action.type == 'Set')
  noBlank: &noBlank { no entry may be empty: "!('' in self)" }

Issuer.cert-manager.io: *issuer
ClusterIssuer.cert-manager.io: *issuer

GitRepository.source.toolkit.fluxcd.io:
  '':
    serviceAccountName needs the provider azure or aws: "!has(self.serviceAccountName) || self.?provider.orValue('') in ['azure', 'aws']"

Kustomization.kustomize.toolkit.fluxcd.io: { kubeConfig: *kubeConfig }

HelmRelease.helm.toolkit.fluxcd.io:
  '':
    set chart or chartRef: has(self.chart) || has(self.chartRef)
    chart and chartRef exclude each other: '!has(self.chart) || !has(self.chartRef)'
  kubeConfig: *kubeConfig
  install.strategy: &strategy
    retryInterval needs the strategy RetryOnFailure: "!has(self.retryInterval) || self.name == 'RetryOnFailure'"
  upgrade.strategy: *strategy

Gateway.gateway.networking.k8s.io:
  addresses:
    an address is given twice: >-
      self.all(a, !has(a.value) || !(a.?type.orValue('IPAddress') in ['IPAddress', 'Hostname'])
      || self.exists_one(b, b.?type.orValue('IPAddress') == a.?type.orValue('IPAddress') && b.?value.orValue('') == a.value))
  addresses[]:
    it is no host name: >-
      !has(self.type) || self.type != 'Hostname' || !has(self.value)
      || self.value.matches('^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
  infrastructure.labels: *labelKeys
  infrastructure.annotations: *labelKeys
  listeners:
    two listeners have one name: self.all(a, self.exists_one(b, a.name == b.name))
    two listeners have the same port, protocol and hostname: >-
      self.all(a, self.exists_one(b, a.port == b.port && a.protocol == b.protocol
      && a.?hostname.orValue('') == b.?hostname.orValue('')))
  listeners[]:
    HTTP, TCP and UDP take no tls: "!has(self.tls) || !(self.protocol in ['HTTP', 'TCP', 'UDP'])"
    HTTPS must terminate TLS: "!has(self.tls) || self.protocol != 'HTTPS' || self.tls.?mode.orValue('Terminate') == 'Terminate'"
    the protocol TLS needs tls: self.protocol != 'TLS' || has(self.tls)
    TCP and UDP take no hostname: "!has(self.hostname) || !(self.protocol in ['TCP', 'UDP'])"
  listeners[].tls:
    to terminate TLS, it needs certificateRefs or options: >-
      self.?mode.orValue('Terminate') != 'Terminate' || size(self.?certificateRefs.orValue([])) > 0
      || size(self.?options.orValue({})) > 0
  tls.frontend.perPort:
    a port is given twice: self.all(a, self.exists_one(b, a.port == b.port))

HTTPRoute.gateway.networking.k8s.io:
  parentRefs: *parents
  rules: *matchCount
  rules[]:
    a rule that redirects has no backendRefs: >-
      !has(self.filters) || size(self.?backendRefs.orValue([])) == 0 || !self.filters.exists(f, has(f.requestRedirect))
    ReplacePrefixMatch needs exactly one match, of the type PathPrefix: >-
      !has(self.matches) || (size(self.matches) == 1 && self.matches[0].?path.?type.orValue('PathPrefix') == 'PathPrefix')
      || ['requestRedirect', 'urlRewrite'].all(kind, !(self.?filters.orValue([]).exists_one(f,
      f[?kind].?path.?replacePrefixMatch.hasValue()) || self.?backendRefs.orValue([]).exists_one(holder,
      holder.?filters.orValue([]).exists_one(f, f[?kind].?path.?replacePrefixMatch.hasValue()))))
  rules[].matches[].path:
    the type is Exact, PathPrefix or RegularExpression: "!has(self.type) || self.type in ['Exact', 'PathPrefix', 'RegularExpression']"
    "a path starts with '/', has only the characters of a URL's path, and no '//', '.', '..' or '%2F'": >-
      !has(self.value) || self.?type.orValue('') == 'RegularExpression'
      || (self.value.matches("^/([-\\w/.~!$&'()*+,;=:@]|%[0-9a-fA-F]{2})*$") && !self.value.matches('//|/[.][.]?(/|$)|%2[fF]'))
  rules[].timeouts:
    backendRequest may not be longer than request: >-
      !has(self.request) || !has(self.backendRequest) || duration(self.request) == duration('0s')
      || duration(self.backendRequest) <= duration(self.request)
  rules[].backendRefs[]: *backend
  rules[].{,backendRefs[].}filters: *filters
  rules[].{,backendRefs[].}filters[]: *filter
  rules[].{,backendRefs[].}filters[].requestMirror: *mirror
  rules[].{,backendRefs[].}filters[].requestMirror.backendRef: *backend
  rules[].{,backendRefs[].}filters[].{requestRedirect,urlRewrite}.path: *newPath
  rules[].{,backendRefs[].}filters[].cors.{allowHeaders,allowMethods,allowOrigins}: *loneStar

GRPCRoute.gateway.networking.k8s.io:
  parentRefs: *parents
  rules:
    a route may have 128 matches in all: self.map(rule, size(rule.?matches.orValue([]))).sum() <= 128
  rules[].matches[].method:
    set service or method: has(self.service) || has(self.method)
    it names no valid service: >-
      !has(self.service) || self.?type.orValue('Exact') != 'Exact'
      || self.service.matches('^[.]?[A-Za-z_]\\w*([.][A-Za-z_]\\w*)*$')
    it names no valid method: "!has(self.method) || self.?type.orValue('Exact') != 'Exact' || self.method.matches('^[A-Za-z_][0-9A-Za-z_]*$')"
  rules[].backendRefs[]: *backend
  rules[].{,backendRefs[].}filters: *filters
  rules[].{,backendRefs[].}filters[]: *filter
  rules[].{,backendRefs[].}filters[].requestMirror: *mirror
  rules[].{,backendRefs[].}filters[].requestMirror.backendRef: *backend

TCPRoute.gateway.networking.k8s.io: *streamRoute
UDPRoute.gateway.networking.k8s.io: *streamRoute

Middleware.traefik.io:
  addPrefix.prefix: { "it must start with '/'": "self.startsWith('/')" }

ServersTransport.traefik.io:
  rootCAs[]: { secret and configMap exclude each other: '!has(self.secret) || !has(self.configMap)' }

Policy.k8s.nginx.org:
  cache: { allowedCodes needs time: '!has(self.allowedCodes) || has(self.time)' }
  cache.allowedMethods[]: { 'the methods are GET, HEAD and POST': "self in ['GET', 'HEAD', 'POST']" }
  cache.cacheKey: { it may hold no shell syntax: "!self.matches('[$][(]|[`;]|&&|[|][|]')" }
  cache.lock:
    timeout and age need enable: self.?enable.orValue(false) || !(has(self.timeout) || has(self.age))
  cors:
    "allowCredentials excludes the origin '*'": "!self.?allowCredentials.orValue(false) || !('*' in self.allowOrigin)"
  cors.{allowHeaders,exposeHeaders,allowMethods,allowOrigin}: *noBlank
  hsts:
    preload needs includeSubDomains, and a maxAge of a year: >-
      !self.?preload.orValue(false) || (self.?includeSubDomains.orValue(false) && self.?maxAge.orValue(0) >= 31536000)
  oidc: { trustedCertSecret needs sslVerify: '!has(self.trustedCertSecret) || self.?sslVerify.orValue(false)' }

Route.route.openshift.io:
  '':
    a passthrough route cannot change headers: "!has(self.httpHeaders) || self.?tls.?termination.orValue('') != 'passthrough'"
  httpHeaders.actions.{request,response}[]: *header
  httpHeaders.actions.request[].action.set.value:
    a value may fetch only req.hdr or ssl_c_der: >-
      self.matches(r'^(%%|%(\{[-+]?[QXE](,[-+]?[QXE])*\})?\[(req\.hdr\([-0-9A-Za-z]+\)|ssl_c_der)(,lower|,base64)*\]|[^%\x00-\x1f\x7f])+$')
  httpHeaders.actions.response[].action.set.value:
    a value may fetch only res.hdr or ssl_c_der: >-
      self.matches(r'^(%%|%(\{[-+]?[QXE](,[-+]?[QXE])*\})?\[(res\.hdr\([-0-9A-Za-z]+\)|ssl_c_der)(,lower|,base64)*\]|[^%\x00-\x1f\x7f])+$')
  tls:
    a passthrough route cannot allow plain HTTP: >-
      !has(self.insecureEdgeTerminationPolicy) || self.insecureEdgeTerminationPolicy != 'Allow' || self.termination != 'passthrough'
    certificate and externalCertificate exclude each other: '!has(self.certificate) || !has(self.externalCertificate)'

AgentClusterInstall.extensions.hive.openshift.io:
  external:
    platformName cannot change once it is set: >-
      oldSelf.?platformName.orValue('Unknown') in ['Unknown', self.?platformName.orValue('Unknown')]

ClusterDeployment.hive.openshift.io:
  ingress[].tuningOptions.httpKeepAliveTimeout:
    it is a duration from 1ms to 15m, in ms, s or m: >-
      self.matches('^([0-9]+([.][0-9]+)?(ms|s|m))+$') && duration(self) >= duration('1ms') && duration(self) <= duration('15m')
  ingress[].tuningOptions.maxConnections:
    it is 0, -1, or from 2000 to 2000000: self in [0, -1] || (self >= 2000 && self <= 2000000)
  platform.vsphere.infrastructure.loadBalancer:
    its type cannot change: >-
      oldSelf.?type.orValue('OpenShiftManagedDefault') in ['', self.?type.orValue('OpenShiftManagedDefault')]

NodePool.hypershift.openshift.io:
  '':
    arch cannot change: self.?arch.orValue('amd64') == oldSelf.?arch.orValue('amd64')
    replicas and autoScaling exclude each other: '!has(self.replicas) || !has(self.autoScaling)'
    this platform has no arm64: >-
      !has(self.arch) || self.arch != 'arm64' || self.platform.type in ['GCP', 'None']
      || ['aws', 'azure', 'agent'].exists(name, name in self.platform)
    s390x needs KubeVirt: "!has(self.arch) || self.arch != 's390x' || has(self.platform.kubevirt)"
    Windows needs amd64: "!has(self.arch) || self.arch == 'amd64' || self.platform.?aws.?imageType.orValue('') != 'Windows'"
    only AWS and Azure scale to zero: "!has(self.autoScaling) || self.autoScaling.min > 0 || self.platform.type in ['AWS', 'Azure']"
  autoScaling: { max is below min: self.max >= self.min }
  clusterName:
    it cannot change: self == oldSelf
    it is no DNS label: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
  '{management.upgradeType,platform.type,platform.azure.subnetID}': *immutable
  management: { inPlace needs the upgradeType InPlace: "!has(self.inPlace) || self.upgradeType == 'InPlace'" }
  management.replace:
    rollingUpdate needs the strategy RollingUpdate: "!has(self.rollingUpdate) || self.strategy == 'RollingUpdate'"
  pausedUntil:
    it is a time, true or false: self.matches('^([0-9]{4}(-[0-9]{2}){2}T[0-9]{2}(:[0-9]{2}){2}.*|[tT]rue|[fF]alse)$')
  release.image: { it is no image: "self.matches(r'^\\w\\S+$')" }
  taints[].key:
    it is no valid key: >-
      self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?$')
  taints[].value: { it is no valid value: "self.matches(r'^(([A-Za-z0-9][-\\w.]*)?[A-Za-z0-9])?$')" }
