# Objects that an API server accepts, using many fields. The fuzz tests make mistakes in them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  labels: { app.kubernetes.io/name: shop, tier: web }
  annotations: { example.com/owner: Shop team }
  finalizers: [example.com/cleanup]
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 3
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 } }
  selector:
    matchLabels: { app: shop }
    matchExpressions: [{ key: tier, operator: In, values: [web, api] }]
  template:
    metadata: { labels: { app: shop, tier: web }, annotations: { prometheus.io/scrape: 'true' } }
    spec:
      serviceAccountName: shop
      terminationGracePeriodSeconds: 30
      restartPolicy: Always
      imagePullSecrets: [{ name: pull }]
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [5]
        seccompProfile: { type: RuntimeDefault }
        sysctls: [{ name: net.ipv4.ip_unprivileged_port_start, value: '0' }]
      initContainers:
        - { name: prepare, image: 'busybox:1', command: [sh, -c, 'true'] }
        - { name: proxy, image: 'proxy:1', restartPolicy: Always, readinessProbe: { grpc: { port: 9000 } } }
      containers:
        - name: main
          image: example.com/shop:1.4.2
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          ports: [{ name: http, containerPort: 8080, protocol: TCP }, { name: metrics, containerPort: 9090 }]
          env:
            - { name: LEVEL, value: info }
            - { name: PASSWORD, valueFrom: { secretKeyRef: { name: shop, key: password } } }
            - { name: COLOR, valueFrom: { configMapKeyRef: { name: shop, key: color, optional: true } } }
            - { name: NODE, valueFrom: { fieldRef: { apiVersion: v1, fieldPath: spec.nodeName } } }
            - { name: HEAP, valueFrom: { resourceFieldRef: { resource: limits.memory, divisor: 1Mi } } }
          envFrom: [{ prefix: SHOP_, configMapRef: { name: shop } }, { secretRef: { name: shop } }]
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { cpu: '1', memory: 128Mi, example.com/gpu: 1 }
          resizePolicy: [{ resourceName: cpu, restartPolicy: NotRequired }]
          livenessProbe:
            httpGet: { path: /healthz, port: http, scheme: HTTP, httpHeaders: [{ name: X-Probe, value: live }] }
            periodSeconds: 10
            successThreshold: 1
            terminationGracePeriodSeconds: 5
          readinessProbe: { tcpSocket: { port: 8080 }, initialDelaySeconds: 3, timeoutSeconds: 2, successThreshold: 2 }
          startupProbe: { exec: { command: [test, -e, /tmp/up] }, failureThreshold: 30 }
          lifecycle: { preStop: { sleep: { seconds: 5 } }, postStart: { exec: { command: ['true'] } } }
          securityContext:
            allowPrivilegeEscalation: false
            privileged: false
            runAsGroup: 1000
            capabilities: { drop: [ALL], add: [NET_BIND_SERVICE] }
            appArmorProfile: { type: Localhost, localhostProfile: shop }
          volumeMounts:
            - { name: tmp, mountPath: /tmp, mountPropagation: None }
            - { name: config, mountPath: /etc/shop.conf, subPath: shop.conf, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - { name: tmp, emptyDir: { medium: Memory, sizeLimit: 64Mi } }
        - { name: config, configMap: { name: shop, defaultMode: 420, items: [{ key: color, path: shop.conf, mode: 256 }] } }
        - { name: data, persistentVolumeClaim: { claimName: data } }
        - { name: keys, secret: { secretName: shop } }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  updateStrategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 10%, maxSurge: 0 } }
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      hostNetwork: true
      hostPID: true
      dnsPolicy: None
      dnsConfig: { nameservers: [10.0.0.10], searches: [example.com], options: [{ name: ndots, value: '2' }] }
      hostAliases: [{ ip: 10.0.0.1, hostnames: [db.example.com] }]
      priorityClassName: system-node-critical
      runtimeClassName: runc
      os: { name: linux }
      nodeSelector: { kubernetes.io/os: linux }
      tolerations:
        - { operator: Exists }
        - { key: dedicated, operator: Equal, value: agents, effect: NoExecute, tolerationSeconds: 60 }
      containers:
        - name: agent
          image: agent:1
          ports: [{ containerPort: 9100, hostPort: 9100 }, { containerPort: 53, hostPort: 53, protocol: UDP }]
          securityContext: { privileged: true, seccompProfile: { type: Localhost, localhostProfile: agent.json } }
          volumeMounts: [{ name: logs, mountPath: /logs, mountPropagation: Bidirectional }]
      volumes:
        - { name: logs, hostPath: { path: /var/log, type: Directory } }
        - { name: share, nfs: { server: nas.example.com, path: /export } }
        - { name: vault, csi: { driver: secrets-store.csi.k8s.io, volumeAttributes: { class: vault } } }
        - name: identity
          projected:
            defaultMode: 288
            sources:
              - serviceAccountToken: { path: token, expirationSeconds: 3600, audience: vault }
              - configMap: { name: shop, items: [{ key: color, path: color }] }
              - secret: { name: shop }
        - name: about
          downwardAPI:
            items:
              - { path: labels, fieldRef: { fieldPath: metadata.labels } }
              - { path: cpu, resourceFieldRef: { containerName: agent, resource: limits.cpu, divisor: 1m } }
        - name: scratch
          ephemeral:
            volumeClaimTemplate: { spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  serviceName: db
  replicas: 3
  podManagementPolicy: Parallel
  ordinals: { start: 1 }
  updateStrategy: { type: RollingUpdate, rollingUpdate: { partition: 1 } }
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Retain, whenScaled: Delete }
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{ matchExpressions: [{ key: disk, operator: In, values: [ssd] }] }]
          preferredDuringSchedulingIgnoredDuringExecution:
            - { weight: 10, preference: { matchExpressions: [{ key: cores, operator: Gt, values: ['4'] }] } }
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                { topologyKey: kubernetes.io/hostname, namespaces: [db], labelSelector: { matchLabels: { app: db } } }
      topologySpreadConstraints:
        - { maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: { matchLabels: { app: db } } }
      containers:
        - { name: db, image: 'postgres:17', ports: [{ containerPort: 5432 }], volumeMounts: [{ name: data, mountPath: /data }] }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], storageClassName: standard, resources: { requests: { storage: 1Gi } } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: migrate }
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 60
  podFailurePolicy:
    rules:
      - { action: FailJob, onExitCodes: { containerName: main, operator: In, values: [3, 42] } }
      - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: 'True' }] }
  template: { spec: { restartPolicy: Never, containers: [{ name: main, image: 'shop:1', args: [migrate] }] } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: report }
spec:
  schedule: 30 2 * * 1-5
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 300
  successfulJobsHistoryLimit: 1
  suspend: false
  jobTemplate:
    metadata: { labels: { app: report } }
    spec:
      backoffLimit: 2
      template: { spec: { restartPolicy: OnFailure, activeDeadlineSeconds: 60, containers: [{ name: main, image: 'shop:1' }] } }
---
apiVersion: v1
kind: Pod
metadata: { name: debug }
spec:
  hostname: debug
  subdomain: tools
  shareProcessNamespace: true
  readinessGates: [{ conditionType: example.com/ready }]
  containers: [{ name: shell, image: 'busybox:1', stdin: true, workingDir: /tmp }, { name: other, image: 'busybox:1' }]
---
apiVersion: v1
kind: Service
metadata: { name: shop }
spec:
  type: ClusterIP
  selector: { app: shop }
  sessionAffinity: ClientIP
  sessionAffinityConfig: { clientIP: { timeoutSeconds: 600 } }
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
  ports:
    - { name: http, port: 80, targetPort: http, protocol: TCP, appProtocol: http }
    - { name: metrics, port: 9090, targetPort: 9090 }
---
apiVersion: v1
kind: Service
metadata: { name: edge }
spec:
  type: LoadBalancer
  selector: { app: shop }
  externalTrafficPolicy: Local
  externalIPs: [192.0.2.10]
  allocateLoadBalancerNodePorts: true
  loadBalancerClass: example.com/internal
  loadBalancerSourceRanges: [10.0.0.0/8]
  ports: [{ port: 443, targetPort: 8080 }]
---
apiVersion: v1
kind: Service
metadata: { name: db }
spec: { clusterIP: None, selector: { app: db }, publishNotReadyAddresses: true }
---
apiVersion: v1
kind: Service
metadata: { name: mail }
spec: { type: ExternalName, externalName: mail.example.com }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: shop }
spec:
  ingressClassName: traefik
  defaultBackend: { service: { name: shop, port: { name: http } } }
  tls: [{ hosts: [shop.example.com], secretName: shop-tls }]
  rules:
    - host: shop.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: shop, port: { number: 80 } } } }
          - { path: /files, pathType: ImplementationSpecific, backend: { resource: { apiGroup: example.com, kind: Bucket, name: files } } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: shop }
spec:
  podSelector: { matchLabels: { app: shop } }
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{ namespaceSelector: { matchExpressions: [{ key: team, operator: Exists }] }, podSelector: {} }]
      ports: [{ port: http, protocol: TCP }]
  egress: [{ to: [{ ipBlock: { cidr: 10.0.0.0/8, except: [10.1.0.0/16] } }], ports: [{ port: 8000, endPort: 9000 }] }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: shop }
immutable: false
data: { color: blue, shop.conf: listen 8080 }
binaryData: { logo.png: aW1hZ2U= }
---
apiVersion: v1
kind: Secret
metadata: { name: shop }
type: Opaque
data: { user: ZXhhbXBsZQ== }
stringData: { password: example }
---
apiVersion: v1
kind: Secret
metadata: { name: pull }
type: kubernetes.io/dockerconfigjson
stringData: { .dockerconfigjson: '{"auths":{}}' }
---
apiVersion: v1
kind: Secret
metadata: { name: shop-tls }
type: kubernetes.io/tls
stringData: { tls.crt: example, tls.key: example }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: shop }
automountServiceAccountToken: false
imagePullSecrets: [{ name: pull }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec:
  accessModes: [ReadWriteMany]
  volumeMode: Filesystem
  storageClassName: standard
  resources: { requests: { storage: 20Gi } }
  selector: { matchLabels: { disk: fast } }
  dataSource: { apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: local-disk }
spec:
  capacity: { storage: 100Gi }
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Retain
  storageClassName: local
  local: { path: /mnt/disk }
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchFields: [{ key: metadata.name, operator: In, values: [node-1] }] }] } }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: fast-example }
provisioner: ebs.csi.aws.com
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
parameters: { type: gp3 }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: worker }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: worker }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - { type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } } }
    - { type: Pods, pods: { metric: { name: requests }, target: { type: AverageValue, averageValue: 1k } } }
    - { type: External, external: { metric: { name: queue }, target: { type: Value, value: '30' } } }
  behavior:
    scaleDown: { stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{ type: Percent, value: 10, periodSeconds: 60 }] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: shop }
spec: { maxUnavailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { app: shop } } }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'shop:reader' }
rules: [{ apiGroups: [''], resources: [configmaps], resourceNames: [shop], verbs: [get, list] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: shop }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: 'shop:reader' }
subjects: [{ kind: ServiceAccount, name: shop }, { kind: Group, name: developers, apiGroup: rbac.authorization.k8s.io }]
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: team }
spec: { hard: { pods: '20', requests.cpu: '4', limits.memory: 8Gi, count/jobs.batch: 5 } }
---
apiVersion: v1
kind: LimitRange
metadata: { name: team }
spec:
  limits:
    - { type: Container, min: { cpu: 10m }, defaultRequest: { cpu: 100m }, default: { cpu: 500m }, max: { cpu: '2' } }
    - { type: PersistentVolumeClaim, max: { storage: 100Gi } }
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: batch-example }
value: 1000
preemptionPolicy: Never
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: { name: shop }
spec:
  parentRefs: [{ name: edge, namespace: gateways, sectionName: https }]
  hostnames: [www.example.com]
  rules:
    - matches: [{ path: { type: PathPrefix, value: /shop }, method: GET }]
      backendRefs: [{ name: shop, port: 80, weight: 1 }]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: www }
spec:
  secretName: www-tls
  dnsNames: [www.example.com]
  duration: 2160h
  usages: [server auth]
  privateKey: { algorithm: ECDSA, size: 256, rotationPolicy: Always }
  issuerRef: { name: letsencrypt, kind: ClusterIssuer }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: { name: shop }
spec:
  selector: { matchLabels: { app: shop } }
  sampleLimit: 1000
  endpoints: [{ port: metrics, interval: 30s, scheme: http, relabelings: [{ action: replace, targetLabel: team }] }]
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: addons }
spec:
  interval: 10m
  path: ./addons
  prune: true
  sourceRef: { kind: GitRepository, name: addons }
  dependsOn: [{ name: base }]
---
apiVersion: route.openshift.io/v1
kind: Route
metadata: { name: shop }
spec:
  host: route.example.com
  to: { kind: Service, name: shop, weight: 100 }
  port: { targetPort: http }
  tls: { termination: edge, insecureEdgeTerminationPolicy: Redirect }
---
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata: { name: shop }
spec:
  entryPoints: [websecure]
  routes: [{ kind: Rule, match: 'Host(`traefik.example.com`)', priority: 10, services: [{ name: shop, port: 80 }] }]
---
apiVersion: v1
kind: ReplicationController
metadata: { name: legacy }
spec:
  replicas: 1
  selector: { app: legacy }
  template: { metadata: { labels: { app: legacy } }, spec: { containers: [{ name: main, image: 'legacy:1' }] } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: manual }
spec:
  manualSelector: true
  selector: { matchLabels: { app: manual } }
  managedBy: example.com/queue
  podReplacementPolicy: Failed
  template:
    metadata: { labels: { app: manual } }
    spec:
      restartPolicy: OnFailure
      hostUsers: true
      schedulingGates: [{ name: example.com/quota }]
      resourceClaims: [{ name: gpu, resourceClaimTemplateName: gpu }]
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: zone, matchLabelKeys: [tier], labelSelector: {}, namespaceSelector: { matchLabels: { team: shop } } }
      containers:
        - name: main
          image: shop:1
          resources: { claims: [{ name: gpu }], limits: { memory: 1Gi, hugepages-2Mi: 4Mi, ephemeral-storage: 1G } }
          volumeDevices: [{ name: disk, devicePath: /dev/xvda }]
          volumeMounts: [{ name: share, mountPath: /share, readOnly: true, recursiveReadOnly: IfPossible, subPathExpr: $(NODE) }]
          securityContext: { procMount: Default, seLinuxOptions: { level: s0 } }
          lifecycle: { preStop: { httpGet: { port: 8080, path: /stop } } }
      volumes:
        - { name: disk, persistentVolumeClaim: { claimName: data, readOnly: true } }
        - { name: share, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: nodes }
spec:
  type: NodePort
  ipFamilies: [IPv4]
  trafficDistribution: PreferClose
  ports: [{ name: dns, port: 53, protocol: UDP }, { name: dns-tcp, port: 53 }]
---
apiVersion: v1
kind: Endpoints
metadata: { name: outside }
subsets: [{ addresses: [{ ip: 192.0.2.7, hostname: db }], ports: [{ name: sql, port: 5432, protocol: TCP }] }]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: outside }
addressType: IPv4
endpoints: [{ addresses: [192.0.2.7], hostname: db, conditions: { ready: true } }]
ports: [{ name: sql, port: 5432, protocol: TCP, appProtocol: postgresql }]
---
apiVersion: v1
kind: Secret
metadata: { name: login }
type: kubernetes.io/basic-auth
stringData: { username: example }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: csi-disk }
spec:
  capacity: { storage: 1Ti }
  accessModes: [ReadWriteOncePod]
  volumeMode: Block
  claimRef: { name: data, namespace: shop }
  csi: { driver: ebs.csi.aws.com, volumeHandle: vol-1, nodeStageSecretRef: { name: disk, namespace: shop } }
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: { name: simple }
spec:
  { scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: simple }, minReplicas: 1, maxReplicas: 3, targetCPUUtilizationPercentage: 80 }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: metrics-example }
aggregationRule: { clusterRoleSelectors: [{ matchLabels: { example.com/aggregate: 'true' } }] }
rules: [{ nonResourceURLs: [/metrics], verbs: [get] }]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: class-example }
spec:
  controller: example.com/ingress
  parameters: { apiGroup: example.com, kind: Settings, name: edge, scope: Namespace, namespace: edge }
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: defaults-example }
webhooks:
  - name: defaults.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig: { url: 'https://hooks.example.com/defaults' }
    objectSelector: { matchLabels: { defaults: 'on' } }
    rules: [{ operations: [CREATE], apiGroups: [example.com], apiVersions: [v1], resources: [widgets], scope: Namespaced }]
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: { name: sandbox-example }
handler: runsc
overhead: { podFixed: { memory: 64Mi } }
scheduling: { nodeSelector: { sandbox: 'true' }, tolerations: [{ key: sandbox, operator: Exists }] }
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: disks.example.com }
spec: { attachRequired: false, fsGroupPolicy: File, volumeLifecycleModes: [Persistent] }
