apiVersion: v2
name: kitter
description: One assembly cell in which a person builds and a UR5 brings the parts
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
