//! A workload's objects as Karmada and an API server would have them, written straight to text.

use std::{borrow::Cow, fmt::Write};

use vitals_e2e::execution_namespace;

use super::{
    content::{body, body_fields, member_status},
    deployment::{REPLICAS, REVISION},
    plan::{Content, Use, Workload, cluster_name},
    table::{Identity, Resource, Role, State},
    timestamps::CREATED,
};

const POLICY_ID: &str = "9e3a30a4-0c5e-4789-be23-f1e9f910a283";
const MANAGED_LABELS: &str = "app.kubernetes.io/name,karmada.io/managed,propagationpolicy.karmada.io/permanent-id,\
    resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id";
const MANAGED_ANNOTATIONS: &str = "propagationpolicy.karmada.io/name,propagationpolicy.karmada.io/namespace,\
    resourcebinding.karmada.io/name,resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/generation,\
    resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,\
    resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace";
const BINDING_FIELDS: &str = concat!(
    r#""f:spec":{".":{},"f:clusters":{},"f:resource":{".":{},"f:apiVersion":{},"f:kind":{},"f:name":{},"#,
    r#""f:namespace":{},"f:resourceVersion":{},"f:uid":{}}}"#
);
const WORK_FIELDS: &str = r#""f:spec":{".":{},"f:workload":{".":{},"f:manifests":{}}}"#;
const BINDING_STATUS: &str = concat!(
    r#"{"conditions":[{"lastTransitionTime":"2025-06-01T00:00:00Z","message":"Scheduled","reason":"Success","#,
    r#""status":"True","type":"Scheduled"}],"lastScheduledTime":"2025-06-01T00:00:00Z"}"#
);
const APPLIED: &str = concat!(
    r#"{"conditions":[{"lastTransitionTime":"2025-06-01T00:00:00Z","message":"","reason":"Applied","#,
    r#""status":"True","type":"Applied"}]}"#
);
const DISPATCHED_AND_APPLIED: &str = concat!(
    r#"{"conditions":[{"lastTransitionTime":"2025-06-01T00:00:00Z","#,
    r#""message":"Work is being dispatched to member clusters.","reason":"Dispatching","status":"True","#,
    r#""type":"Dispatching"},{"lastTransitionTime":"2025-06-01T00:00:00Z","#,
    r#""message":"Manifest has been successfully applied","reason":"AppliedSuccessful","status":"True","#,
    r#""type":"Applied"}]}"#
);

/// How much of an object a reply holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Whole,
    /// In a list, where the core group's objects have no `apiVersion` or `kind`.
    Item,
    Metadata,
}

pub(crate) const PARTIAL: &str = r#""apiVersion":"meta.k8s.io/v1","kind":"PartialObjectMetadata""#;

/// Labels or annotations. Those with no value are left out.
type Pairs<'a> = [(&'a str, &'a str)];

/// One workload in one cluster, with the names that its objects share.
pub(super) struct Objects<'a> {
    workload: Workload<'a>,
    cluster: usize,
    name: String,
    namespace: String,
    uid: String,
}

/// Writes all that comes before an object's `metadata`.
pub(super) fn open(out: &mut String, resource: &Resource, form: Form) {
    let Resource { api_version, kind, .. } = *resource;
    _ = match form {
        Form::Metadata => write!(out, "{{{PARTIAL},"),
        Form::Item if api_version == "v1" => write!(out, "{{"),
        _ => write!(out, r#"{{"apiVersion":"{api_version}","kind":"{kind}","#),
    };
}

pub(super) fn identity(role: Role, workload: &Workload<'_>, cluster: usize) -> Identity {
    match role {
        Role::Work => Identity { namespace: execution_namespace(&cluster_name(cluster)), name: workload.work_name() },
        Role::Binding => Identity { namespace: workload.namespace(), name: workload.binding_name() },
        _ => Identity { namespace: workload.namespace(), name: workload.name() },
    }
}

/// The status that was last written, or else the one that the object starts with.
pub(super) fn status<'a>(
    role: Role,
    workload: &Workload<'_>,
    cluster: usize,
    state: &'a State,
) -> Option<Cow<'a, str>> {
    match role {
        _ if state.written.is_some() => state.json.as_deref().map(Cow::from),
        Role::Member => member_status(workload, cluster, None).map(Cow::from),
        Role::Work if workload.family.content == Content::Settings => Some(APPLIED.into()),
        Role::Work => Some(DISPATCHED_AND_APPLIED.into()),
        Role::Binding => Some(BINDING_STATUS.into()),
        Role::Template | Role::Dependent(_) | Role::Stored => None,
    }
}

impl<'a> Objects<'a> {
    pub(super) fn of(workload: Workload<'a>, cluster: usize) -> Self {
        Self {
            workload,
            cluster,
            name: workload.name(),
            namespace: workload.namespace(),
            uid: workload.uid(Use::Template, 0),
        }
    }

    pub(super) fn write(&self, out: &mut String, resource: &Resource, state: &State, form: Form) {
        let role = resource.role;
        open(out, resource, form);
        self.metadata(out, role, Some((resource, state)));
        if form != Form::Metadata {
            match role {
                Role::Work => self.work_spec(out),
                Role::Binding => self.binding_spec(out),
                _ => body(out, &self.workload),
            }
            if let Some(status) = status(role, &self.workload, self.cluster, state) {
                out.extend([r#","status":"#, &status]);
            }
        }
        out.push('}');
    }

    /// `text`, unless the fleet is to be like that of `make bench-sweep`, which has less metadata than Karmada writes.
    fn unless_sparse<'t>(&self, text: &'t str) -> &'t str {
        if self.workload.family.content == Content::Settings { "" } else { text }
    }

    /// A manifest is not `stored`, and so has none of a server's fields.
    fn metadata(&self, out: &mut String, role: Role, stored: Option<(&Resource, &State)>) {
        let workload = &self.workload;
        let cluster = self.cluster;
        // A value is left out, by being empty, on objects of other roles.
        let on = |roles: &[Role], value| if roles.contains(&role) { value } else { "" };
        let placed = &[Role::Work, Role::Member];
        let claimed = &[Role::Template, Role::Binding, Role::Member];
        let work = identity(Role::Work, workload, cluster);
        let binding_name = workload.binding_name();
        let binding_id = workload.uid(Use::BindingLabel, 0);
        let work_id = workload.uid(Use::WorkLabel, cluster);
        let generation = if workload.family.has_status() { "1" } else { "" };
        let rolled_out = workload.family.content == Content::Deployment && stored.is_some();
        let annotations = [
            ("deployment.kubernetes.io/revision", on(&[Role::Member], if rolled_out { REVISION } else { "" })),
            ("propagationpolicy.karmada.io/name", on(claimed, self.unless_sparse("everything"))),
            ("propagationpolicy.karmada.io/namespace", on(claimed, self.unless_sparse(&self.namespace))),
            ("resourcebinding.karmada.io/name", on(placed, &binding_name)),
            ("resourcebinding.karmada.io/namespace", on(placed, &self.namespace)),
            ("resourcetemplate.karmada.io/generation", on(&[Role::Member], generation)),
            (
                "resourcetemplate.karmada.io/managed-annotations",
                on(&[Role::Member], self.unless_sparse(MANAGED_ANNOTATIONS)),
            ),
            ("resourcetemplate.karmada.io/managed-labels", on(&[Role::Member], self.unless_sparse(MANAGED_LABELS))),
            ("resourcetemplate.karmada.io/uid", on(&[Role::Member], &self.uid)),
            ("work.karmada.io/conflict-resolution", on(placed, self.unless_sparse("abort"))),
            ("work.karmada.io/name", on(&[Role::Member], &work.name)),
            ("work.karmada.io/namespace", on(&[Role::Member], &work.namespace)),
        ];
        let labels = [
            ("app.kubernetes.io/name", on(&[Role::Template, Role::Member], self.unless_sparse(workload.word()))),
            ("karmada.io/managed", on(&[Role::Member], "true")),
            ("propagationpolicy.karmada.io/permanent-id", on(claimed, self.unless_sparse(POLICY_ID))),
            ("resourcebinding.karmada.io/permanent-id", on(&[Role::Binding, Role::Work, Role::Member], &binding_id)),
            ("work.karmada.io/permanent-id", on(placed, &work_id)),
        ];
        let maps: [(&str, &Pairs<'_>); 2] = [("annotations", &annotations), ("labels", &labels)];

        out.push_str(r#""metadata":{"#);
        for (map, pairs) in maps.into_iter().filter(|(_, pairs)| present(pairs).next().is_some()) {
            out.extend(["\"", map, "\":{"]);
            for (key, value) in present(pairs) {
                out.extend(["\"", key, "\":\"", value, "\","]);
            }
            out.pop();
            out.push_str("},");
        }
        let (namespace, name, purpose) = match role {
            Role::Work => (&work.namespace, &work.name, Use::Work),
            Role::Binding => (&self.namespace, &binding_name, Use::Binding),
            Role::Member => (&self.namespace, &self.name, Use::Member),
            Role::Template | Role::Dependent(_) | Role::Stored => (&self.namespace, &self.name, Use::Template),
        };
        out.extend([r#""name":""#, name, r#"","namespace":""#, namespace, "\""]);
        if let Some((resource, state)) = stored {
            let version = state.version;
            let uid = workload.uid(purpose, cluster);
            _ = write!(out, r#","creationTimestamp":"{CREATED}","resourceVersion":"{version}","uid":"{uid}""#);
            out.push_str(if resource.has_status { r#","generation":1"# } else { "" });
            self.ownership(out, role);
            self.managed_fields(out, resource, state, &maps);
        }
        out.push('}');
    }

    fn ownership(&self, out: &mut String, role: Role) {
        let Self { name, uid, workload, .. } = self;
        let api_version = workload.family.api_version();
        let kind = workload.family.kind;
        match role {
            _ if workload.family.content == Content::Settings => {}
            Role::Work => out.push_str(r#","finalizers":["karmada.io/execution-controller"]"#),
            Role::Binding => {
                out.push_str(r#","finalizers":["karmada.io/binding-controller"],"ownerReferences":["#);
                _ = write!(out, r#"{{"apiVersion":"{api_version}","blockOwnerDeletion":true,"controller":true,"#);
                _ = write!(out, r#""kind":"{kind}","name":"{name}","uid":"{uid}"}}]"#);
            }
            _ => {}
        }
    }

    fn managed_fields(&self, out: &mut String, resource: &Resource, state: &State, maps: &[(&str, &Pairs<'_>)]) {
        let (spec, by_karmada, by_vitals) = match resource.role {
            Role::Work => (WORK_FIELDS, r#"".":{},"f:conditions":{}"#, r#""f:manifestStatuses":{}"#),
            Role::Binding => {
                (BINDING_FIELDS, r#"".":{},"f:lastScheduledTime":{}"#, r#""f:aggregatedStatus":{},"f:conditions":{}"#)
            }
            Role::Member if resource.has_status => {
                (body_fields(self.workload.family.content), r#"".":{},"f:ready":{}"#, "")
            }
            _ => (body_fields(self.workload.family.content), "", r#"".":{},"f:ready":{},"f:revision":{}"#),
        };
        let opening = [r#"{"apiVersion":""#, resource.api_version, r#"","fieldsType":"FieldsV1","fieldsV1":{"#];
        out.push_str(r#","managedFields":["#);
        out.extend(opening);
        if maps.iter().any(|(_, pairs)| present(pairs).next().is_some()) {
            out.push_str(r#""f:metadata":{"#);
            for (map, pairs) in maps.iter().filter(|(_, pairs)| present(pairs).next().is_some()) {
                out.extend([r#""f:"#, map, r#"":{".":{}"#]);
                for (key, _) in present(pairs) {
                    out.extend([r#","f:"#, key, r#"":{}"#]);
                }
                out.push_str("},");
            }
            out.pop();
            out.push_str("},");
        }
        out.extend([spec, r#"},"manager":"karmada","operation":"Update","time":""#, CREATED, r#""}"#]);
        let by_vitals = if state.written.is_some() { by_vitals } else { "" };
        for (manager, fields) in present(&[("karmada", by_karmada), ("vitals", by_vitals)]) {
            out.push(',');
            out.extend(opening);
            out.extend([r#""f:status":{"#, fields, r#"}},"manager":""#, manager]);
            out.extend([r#"","operation":"Update","subresource":"status","time":""#, CREATED, r#""}"#]);
        }
        out.push(']');
    }

    fn work_spec(&self, out: &mut String) {
        let api_version = self.workload.family.api_version();
        let kind = self.workload.family.kind;
        let flags = self.unless_sparse(r#""preserveResourcesOnDeletion":false,"suspendDispatching":false,"#);
        _ = write!(
            out,
            r#","spec":{{{flags}"workload":{{"manifests":[{{"apiVersion":"{api_version}","kind":"{kind}","#
        );
        self.metadata(out, Role::Member, None);
        body(out, &self.workload);
        out.push_str("}]}}");
    }

    fn binding_spec(&self, out: &mut String) {
        let Self { name, namespace, uid, workload, .. } = self;
        let api_version = workload.family.api_version();
        let kind = workload.family.kind;
        let replicas = match workload.family.content {
            Content::Deployment => format!(r#""replicas":{REPLICAS},"#),
            _ => String::new(),
        };
        out.extend([r#","spec":{"#, &replicas, r#""clusters":["#]);
        for cluster in workload.clusters() {
            out.extend(["{", &replicas, r#""name":""#, &cluster_name(cluster), r#""},"#]);
        }
        out.pop();
        let placement = self.unless_sparse(concat!(
            r#""conflictResolution":"Abort","placement":{"clusterAffinity":{"labelSelector":{"matchLabels":"#,
            r#"{"environment":"production"}}}},"schedulerName":"default-scheduler","#
        ));
        _ = write!(out, r#"],{placement}"resource":{{"apiVersion":"{api_version}","kind":"{kind}","name":"{name}","#);
        _ = write!(out, r#""namespace":"{namespace}","resourceVersion":"1","uid":"{uid}"}}}}"#);
    }
}

fn present<'a>(pairs: &'a Pairs<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    pairs.iter().copied().filter(|(_, value)| !value.is_empty())
}
