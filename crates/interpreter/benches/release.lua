-- Status scripts for a kind that reports conditions and a revision, as most operators' kinds do.

function InterpretHealth(member)
  for _, condition in ipairs(member.status and member.status.conditions or {}) do
    if condition.type == "Ready" then
      return condition.status == "True" and member.status.observedGeneration == member.metadata.generation
    end
  end
  return false
end

function ReflectStatus(member)
  local status, annotations = member.status or {}, member.metadata.annotations or {}
  return {
    conditions = status.conditions,
    revision = status.revision,
    failures = status.failures,
    current = status.observedGeneration == member.metadata.generation,
    resourceTemplateGeneration = tonumber(annotations["resourcetemplate.karmada.io/generation"]),
  }
end

function AggregateStatus(template, items)
  local status, by_state = { conditions = {}, failures = 0 }, {}
  for _, item in ipairs(items or {}) do
    local member = item.status or {}
    status.failures = status.failures + (member.failures or 0)
    status.revision = member.revision or status.revision
    for _, condition in ipairs(member.conditions or {}) do
      local state, message = condition.type .. "=" .. condition.status, item.clusterName .. ": " .. condition.message
      if by_state[state] then
        by_state[state].message = by_state[state].message .. "; " .. message
      else
        by_state[state], condition.message = condition, message
        table.insert(status.conditions, condition)
      end
    end
  end
  template.status = status
  return template
end
