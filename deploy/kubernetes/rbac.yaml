# The account of `leasehold driver kubernetes`, with no right that it does not use.
apiVersion: v1
kind: Namespace
metadata:
  name: leasehold
  labels:
    leasehold/exempt: "true"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: driver
  namespace: leasehold
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leasehold-driver
rules:
  # Inventory, and the labels and taints of leased nodes.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  # Which project a namespace belongs to.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  # Clearing nodes.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # The rest is for jobs. Without it leases still work, and jobs with an image fail.
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Holds a job's secretEnv while its pod exists.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, delete]
  # Lets a job's pod name its node: see policy.yaml.
  - apiGroups: [leasehold]
    resources: [placement]
    verbs: [override]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: leasehold-driver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: leasehold-driver
subjects:
  - kind: ServiceAccount
    name: driver
    namespace: leasehold
