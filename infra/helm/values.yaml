# A Secret of yours, with CRAWLFLEET_DATABASE_URL, CRAWLFLEET_REDIS_URL and CRAWLFLEET_TOKEN. Each key becomes a
# variable. If those are in several Secrets, set this to '' and use common.env.
existingSecret: crawlfleet

# For every role. A role may set the same keys: its maps are merged over these, and its lists are added to these.
common:
  image: { repository: crawlfleet, tag: latest, pullPolicy: '' }
  imagePullSecrets: []
  serviceAccountName: ''
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  podLabels: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ''
  terminationGracePeriodSeconds: 30
  podSecurityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
  securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
  # Each asks for /healthz. The first start of a release may migrate the database.
  startupProbe: { periodSeconds: 2, failureThreshold: 150 }
  readinessProbe: { timeoutSeconds: 5 }
  livenessProbe: { timeoutSeconds: 5, failureThreshold: 6 }
  disruptionBudget: { enabled: true, maxUnavailable: 1 }

# `args` follow the role's command. `replicas` holds unless autoscaling is on and the role has `scaling`, which asks for
# one pod for each `threshold` of what waits.
roles:
  scheduler:
    enabled: true
    replicas: 2
    args: []
    resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
  fetcher:
    enabled: true
    replicas: 1
    args: []
    resources: { requests: { cpu: 1, memory: 512Mi }, limits: { memory: 2Gi } }
    # Hosts that are being fetched, or ready to be.
    scaling: { minReplicas: 1, maxReplicas: 8, threshold: 500 }
  parser:
    enabled: true
    replicas: 1
    args: [--threads, '1']
    resources: { requests: { cpu: 1, memory: 512Mi }, limits: { memory: 3Gi } }
    # Pages that wait for a parser.
    scaling: { minReplicas: 1, maxReplicas: 8, threshold: 1000 }
  # Fetchers with Chromium, for crawls with --render. The limits decide how many pages each renders at once.
  browser:
    enabled: true
    replicas: 1
    args: []
    image: { repository: crawlfleet-browser }
    resources: { requests: { cpu: 2, memory: 2Gi }, limits: { cpu: 4, memory: 6Gi } }
    # RuntimeDefault forbids the namespaces of Chromium's sandbox.
    podSecurityContext: { seccompProfile: { type: Localhost, localhostProfile: crawlfleet/chromium-seccomp.json } }
    # Hosts with pages to render, since one fetcher at a time renders a host's pages.
    scaling: { minReplicas: 0, maxReplicas: 8, threshold: 10 }
  serve:
    enabled: true
    replicas: 1
    args: []
    resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }

# A DaemonSet that copies files/chromium-seccomp.json to the nodes where browsers may run.
seccompInstaller:
  enabled: true
  # It mounts a folder of the node, which the baseline and restricted security standards forbid. If the release's
  # namespace enforces one, name another here, such as kube-system.
  namespace: ''
  kubeletRoot: /var/lib/kubelet

# For the dashboard and the API.
service: { type: ClusterIP, port: 7700, annotations: {} }
ingress: { enabled: false, host: '', className: '', tlsSecret: '', annotations: {} }

# Needs KEDA, and a Prometheus that scrapes the workers.
autoscaling:
  enabled: false
  prometheusUrl: http://prometheus-operated.monitoring:9090
  # The labels that tell this fleet's metrics from another's. It is a template.
  matchers: 'namespace="{{ .Release.Namespace }}",pod=~"{{ include "crawlfleet.name" . }}-(scheduler|fetcher|parser|browser)-.+"'
  # A TriggerAuthentication, if Prometheus wants credentials: { name: NAME, modes: bearer }.
  authentication: {}

# These need the Prometheus Operator. `labels` are for the selectors of its Prometheus.
podMonitor: { enabled: false, interval: 15s, labels: {} }
prometheusRule: { enabled: false, labels: {} }
