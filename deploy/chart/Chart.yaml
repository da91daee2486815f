apiVersion: v2
name: vitals
description: Keeps health and status true across a Karmada fleet
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
keywords: [karmada, multi-cluster, status, health]
