{{- $web := dict "root" . "suffix" "" "state" .Values.webState }}
{{- $store := dict "root" . "suffix" "-store" }}
{{- $agent := dict "root" . "suffix" "-agent" }}
{{- $gateway := dict "root" . "suffix" "-gateway" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metadata" $web | nindent 2 }}
spec:
  replicas: {{ .Values.webReplicas | default 2 }}
  progressDeadlineSeconds: {{ .Values.progressDeadlineSeconds | default 600 }}
  {{- include "pods" $web | nindent 2 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "metadata" $store | nindent 2 }}
spec:
  replicas: 2
  serviceName: {{ .Release.Name }}-store
  {{- include "pods" $store | nindent 2 }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "metadata" $agent | nindent 2 }}
spec:
  {{- include "pods" $agent | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metadata" $gateway | nindent 2 }}
  namespace: {{ .Values.otherNamespace }}
spec:
  replicas: 1
  {{- include "pods" $gateway | nindent 2 }}
