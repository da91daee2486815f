//! Creating, editing, retargeting or deleting a customization takes effect with no other change anywhere.

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

const WORK_HEALTH: &str = "/status/manifestStatuses/0/health";

#[test]
fn an_idle_object_follows_its_health_script_through_an_edit_and_a_deletion() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    web.reflect_as_karmada(HEALTHY);
    let customization = fleet.customize(scripts(WIDGET).health("return true"));
    let _vitals = fleet.vitals().start();

    fleet.customize(scripts(WIDGET).health("return false"));
    web.wait_for_health([UNHEALTHY, UNHEALTHY]);
    assert_eq!(web.work(MEMBER1).at(WORK_HEALTH), UNHEALTHY);

    customization.delete();
    web.wait_for_health([HEALTHY, HEALTHY]);
    assert_eq!(web.work(MEMBER1).at(WORK_HEALTH), HEALTHY);
    fleet.assert_settled();
}

#[test]
fn a_script_that_names_no_spec_or_managed_fields_still_sees_them() {
    let fleet = Fleet::lease();
    let mut template = WIDGET.named("web");
    template["spec"]["size"] = json!(7);
    let web = fleet.propagate(&template, [ready(1)]);
    let scripts = scripts(WIDGET)
        .health("return object['sp' .. 'ec'].size == 7 and #object.metadata['managed' .. 'Fields'] > 0")
        .aggregate("template.status = template['sp' .. 'ec']");
    fleet.customize(scripts);
    let _vitals = fleet.vitals().replacing_both().start();
    web.wait_for_health([HEALTHY]);
    web.template.wait_for("/status", json!({"size": 7}));
    fleet.assert_settled();
}

#[test]
fn each_operation_follows_its_script_from_creation_to_removal() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    let _vitals = fleet.vitals().replacing_both().start();
    web.wait_for_health([HEALTHY, HEALTHY]);

    fleet.customize(scripts(WIDGET).sum("ready"));
    web.template.wait_for("/status", ready(5));

    fleet.customize(scripts(WIDGET).sum("ready").reflect("return {ready = 10 * object.status.ready}"));
    web.template.wait_for("/status", ready(50));

    fleet.customize(scripts(WIDGET).aggregate("template.status = {first = items[1].status.ready}"));
    web.template.wait_for("/status", json!({"first": 2}));
    fleet.assert_settled();
}

#[test]
fn retargeting_releases_the_old_kind_and_takes_on_the_new() {
    let fleet = Fleet::lease();
    let (widget, gadget) = (web(&fleet, WIDGET), web(&fleet, GADGET));
    widget.reflect_as_karmada(HEALTHY);
    gadget.reflect_as_karmada(HEALTHY);
    let _vitals = fleet.vitals().start();

    fleet.customize(Customization::new("strict", WIDGET).health("return false"));
    widget.wait_for_health([UNHEALTHY, UNHEALTHY]);
    assert_eq!(gadget.health(), [HEALTHY, HEALTHY]);

    fleet.customize(Customization::new("strict", GADGET).health("return false"));
    gadget.wait_for_health([UNHEALTHY, UNHEALTHY]);
    widget.wait_for_health([HEALTHY, HEALTHY]);
    fleet.assert_settled();
}

#[test]
fn customizations_of_one_kind_merge_in_name_order() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    let first = fleet.customize(Customization::new("a", WIDGET).health("return false"));
    fleet.customize(Customization::new("b", WIDGET).health("return object.status.ready > 2").sum("ready"));
    fleet.customize(Customization::new("0", Kind::new("example.com/v2", "Widget")).health("return true"));
    let _vitals = fleet.vitals().replacing_both().start();
    web.wait_for_health([UNHEALTHY, UNHEALTHY]);
    web.template.wait_for("/status", ready(5));

    first.delete();
    web.wait_for_health([UNHEALTHY, HEALTHY]);
    fleet.assert_settled();
}

#[test]
fn a_customization_in_folded_yaml_gives_a_virtual_service_its_status_and_health() {
    let yaml = "
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: routes}
spec:
  target: {apiVersion: example.com/v1, kind: VirtualService}
  customizations:
    retention:
      luaScript: >
        function Retain(wanted, live) wanted.status = live.status
        return wanted end
    statusAggregation:
      luaScript: >
        function AggregateStatus(route)
          route.status = route.status or {}

          route.status.sound = 'purr'
          return route
        end
    healthInterpretation:
      luaScript: >
        function InterpretHealth()
          return true
        end";
    let fleet = Fleet::lease();
    let web = web(&fleet, VIRTUAL_SERVICE);
    web.reflect_as_karmada(HEALTHY);
    let _karmada = web.keep_reapplying(Reapply::RetainingStatus);
    let _vitals = fleet.vitals().start();

    fleet.control_plane().apply_yaml(yaml);
    web.template.wait_for("/status", json!({"sound": "purr"}));
    fleet.control_plane().apply_yaml(&yaml.replace("return true", "return false"));
    web.wait_for_health([UNHEALTHY, UNHEALTHY]);
    fleet.assert_settled_for_a_while();
}

#[test]
fn a_release_like_script_merges_conditions_by_cluster() {
    let reflect = "local generation = object.metadata.annotations['resourcetemplate.karmada.io/generation']
        return {conditions = object.status.conditions, resourceTemplateGeneration = tonumber(generation)}";
    let aggregate = "local merged, byKey, current = {}, {}, true
        for _, item in ipairs(items) do
          current = current and item.status.resourceTemplateGeneration == template.metadata.generation
          for _, condition in ipairs(item.status.conditions) do
            local key, note = condition.type .. condition.status, item.clusterName .. '=' .. condition.message
            if byKey[key] then
              byKey[key].message = byKey[key].message .. ', ' .. note
            else
              condition.message, byKey[key] = note, condition
              table.insert(merged, condition)
            end
          end
        end
        template.status = template.status or {}
        template.status.conditions = merged
        if current then template.status.observedGeneration = template.metadata.generation end";
    let condition = |status: &str, message: &str| json!({"type": "Ready", "status": status, "message": message});
    let report = |status: &str, message: &str| json!({"conditions": [condition(status, message)], "log": "long"});
    let fleet = Fleet::lease();
    let chart = fleet.propagate(&WIDGET.named("chart"), [report("True", "installed"), report("True", "upgraded")]);
    let health = "return object.status.conditions[1].status == 'True'";
    fleet.customize(scripts(WIDGET).reflect(reflect).health(health).aggregate(aggregate));
    let _vitals = fleet.vitals().replacing_both().start();
    let both = condition("True", "member1=installed, member2=upgraded");
    chart.template.wait_for("/status", json!({"conditions": [both], "observedGeneration": 1}));

    chart.template.update(|template| template["spec"]["version"] = json!(2));
    chart.reapply(Reapply::RetainingStatus);
    chart.template.wait_for("/status/observedGeneration", 2);

    chart.member(MEMBER2).set_status(report("False", "timed out"));
    let split = [condition("True", "member1=installed"), condition("False", "member2=timed out")];
    chart.template.wait_for("/status/conditions", json!(split));
    chart.wait_for_health([HEALTHY, UNHEALTHY]);
    assert!(chart.template.events("StatusDoesNotSettle").is_empty());
    fleet.assert_settled();
}
