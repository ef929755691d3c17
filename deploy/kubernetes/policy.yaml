# Keeps tenants from getting past the taints of leased nodes. Needs Kubernetes 1.30 or later.
# It does not bind kube-system, namespaces labelled leasehold/exempt=true, or those whom a
# ClusterRole allows to `override` `placement` in the API group `leasehold`, as cluster-admin does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-pods
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods, pods/status]
  matchConditions:
    - name: not-a-kubelet
      expression: "!('system:nodes' in request.userInfo.groups)"
    - name: may-not-override
      expression: "!authorizer.group('leasehold').resource('placement').check('override').allowed()"
  variables:
    - name: project
      expression: namespaceObject.metadata.?labels[?'leasehold/project'].orValue('')
    # An update answers only for what it adds, so that pods older than the policy can still be edited.
    - name: tolerations
      expression: >-
        object.spec.?tolerations.orValue([]).filter(t,
          oldObject == null || !(t in oldObject.spec.?tolerations.orValue([])))
    - name: wasDaemon
      expression: >-
        oldObject != null && oldObject.metadata.?ownerReferences.orValue([]).exists(o,
          o.kind == 'DaemonSet' && o.?controller.orValue(false))
  validations:
    - expression: oldObject != null || object.spec.?nodeName.orValue('') == ''
      message: nodeName would get past the taints of leased nodes; use a nodeSelector
      reason: Forbidden
    - expression: >-
        variables.tolerations.all(t,
          t.?key.orValue('') != '' || t.?effect.orValue('') in ['NoExecute', 'PreferNoSchedule'])
      message: a toleration with no key would get past the taints of leased nodes; name the taint
      reason: Forbidden
    - expression: >-
        variables.tolerations.all(t,
          !t.?key.orValue('').startsWith('leasehold/') || t.key == 'leasehold/slices' ||
          (t.key == 'leasehold/project' && variables.project != '' &&
            t.?operator.orValue('Equal') in ['', 'Equal'] && t.?value.orValue('') == variables.project))
      message: a pod may tolerate leasehold/project only with the value of its namespace's leasehold/project label
      reason: Forbidden
    - expression: >-
        variables.tolerations.all(t, t.?key.orValue('') != 'leasehold/slices') ||
        ('slice.leasehold/' + variables.project) in object.spec.?nodeSelector.orValue({})
      message: a pod that tolerates leasehold/slices needs the nodeSelector slice.leasehold/PROJECT of its own project
      reason: Forbidden
    # The driver spares the pods of jobs and of DaemonSets, so no other pod may pose as one.
    - expression: >-
        object.metadata.?labels[?'leasehold/grant'] ==
          (oldObject == null ? optional.none() : oldObject.metadata.?labels[?'leasehold/grant'])
      message: only the Leasehold driver sets the label leasehold/grant
      reason: Forbidden
    - expression: >-
        variables.wasDaemon ||
        !object.metadata.?ownerReferences.orValue([]).exists(o,
          o.kind == 'DaemonSet' && o.?controller.orValue(false)) ||
        request.userInfo.username in
          ['system:kube-controller-manager', 'system:serviceaccount:kube-system:daemon-set-controller']
      message: only the DaemonSet controller gives a pod to a DaemonSet
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leasehold-bindings
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [bindings, pods/binding]
  validations:
    - expression: >-
        request.userInfo.username == 'system:kube-scheduler' ||
        authorizer.group('leasehold').resource('placement').check('override').allowed()
      message: only the scheduler binds pods, since a binding would get past the taints of leased nodes
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-pods
spec:
  policyName: leasehold-pods
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - { key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system] }
        - { key: leasehold/exempt, operator: NotIn, values: ["true"] }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leasehold-bindings
spec:
  policyName: leasehold-bindings
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - { key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system] }
        - { key: leasehold/exempt, operator: NotIn, values: ["true"] }
