apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: database
spec:
  target:
    apiVersion: example.com/v1
    kind: Database
  customizations:
    healthInterpretation:
      luaScript: |
        function InterpretHealth(member)
          local status = member.status or {}
          return status.observedGeneration == member.metadata.generation
            and (status.readyInstances or 0) >= (member.spec.instances or 1)
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(member)
          local status = member.status or {}
          local annotations = member.metadata.annotations or {}
          return {
            readyInstances = status.readyInstances,
            -- A member counts its own generations, so report the template's that it was made from.
            resourceTemplateGeneration = tonumber(annotations["resourcetemplate.karmada.io/generation"] or ""),
            current = status.observedGeneration == member.metadata.generation,
          }
        end
    statusAggregation:
      luaScript: |
        function AggregateStatus(template, items)
          -- Totals start from zero, never from the template's own status.
          local ready, clusters, caughtUp = 0, {}, true
          for _, item in ipairs(items or {}) do
            local status = item.status or {}
            ready = ready + (status.readyInstances or 0)
            caughtUp = caughtUp and status.current and status.resourceTemplateGeneration == template.metadata.generation
            table.insert(clusters, {name = item.clusterName, health = item.health})
          end
          local before = template.status or {}
          template.status = {
            readyInstances = ready,
            clusters = clusters,
            observedGeneration = caughtUp and template.metadata.generation or before.observedGeneration,
          }
          return template
        end
    replicaResource:
      luaScript: |
        local kube = require("kube")

        function GetReplicas(template)
          local cpu = kube.resourceAdd(template.spec.cpu, template.spec.proxyCpu)
          return template.spec.instances or 1, {resourceRequest = {cpu = cpu}}
        end
    replicaRevision:
      luaScript: |
        function ReviseReplica(manifest, replicas)
          manifest.spec.instances = replicas
          return manifest
        end
    dependencyInterpretation:
      luaScript: |
        function GetDependencies(template)
          local secret = template.spec.passwordSecret
          if secret == nil then
            return {}
          end
          return {{apiVersion = "v1", kind = "Secret", namespace = template.metadata.namespace, name = secret}}
        end
