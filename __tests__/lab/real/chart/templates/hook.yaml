{{- if .Values.failingHook }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  labels:
    app.kubernetes.io/instance: {{ .Release.Name }}
  annotations:
    helm.sh/hook: {{ .Values.failingHook }}
spec:
  backoffLimit: 0
  template:
    metadata:
      annotations:
        lab.example.com/state: failed
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: registry.example.com/migrate:{{ .Chart.Version }}
{{- end }}
