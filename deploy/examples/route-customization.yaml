apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: route
spec:
  target:
    apiVersion: example.com/v1
    kind: Route
  customizations:
    # With no status subresource, applying the manifest again would erase the member's status.
    retention:
      luaScript: |
        function Retain(desired, observed)
          desired.status = observed.status
          return desired
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(member)
          return member.status ~= nil and member.status.state == "Accepted"
        end
    statusAggregation:
      luaScript: |
        function AggregateStatus(template, items)
          local waiting = {}
          for _, item in ipairs(items or {}) do
            if item.health ~= "Healthy" then
              table.insert(waiting, item.clusterName)
            end
          end
          if items == nil or #items == 0 then
            template.status = {state = "Pending", reason = "not in any cluster"}
          elseif #waiting > 0 then
            template.status = {state = "Pending", reason = "not accepted in " .. table.concat(waiting, ", ")}
          else
            template.status = {state = "Accepted"}
          end
          return template
        end
