//! Databases and brokers.

use vitals_core::State::{Degraded, Progressing, Suspended};

use super::{
    Facts, Generation,
    sign::Sign::{self, Absent, Annotation, Fewer, Has, Is, Reason},
};

const ECK_UNMANAGED: Sign = Annotation("eck.k8s.elastic.co/managed", "false");
const STRIMZI: &[&str] = &["kafka.strimzi.io"];

pub(super) const KINDS: &[Facts] = &[
    Facts {
        groups: &["postgresql.cnpg.io"],
        kinds: &["Cluster"],
        states: &[(Suspended, &[Annotation("cnpg.io/reconciliationLoop", "disabled")])],
        unless_failed_or_paused: &[(Degraded, &[Has("ContinuousArchiving", "False"), Has("Ready", "True")])],
        ..Facts::NONE
    },
    // Its conditions are about backups and the proxy, and stay True with no database pod ready.
    Facts {
        groups: &["postgres-operator.crunchydata.com"],
        kinds: &["PostgresCluster"],
        states: &[(Suspended, &[Is("spec.shutdown", &["true"])])],
        unless_failed_or_paused: &[
            (Progressing, &[Absent("status.instances")]),
            (Progressing, &[Fewer("status.instances.*.readyReplicas", "spec.instances.*.replicas")]),
            (Progressing, &[Fewer("status.instances.*.updatedReplicas", "spec.instances.*.replicas")]),
        ],
        generation: Generation::OnSuccess,
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // Its conditions are a log of its states.
    Facts {
        groups: &["pxc.percona.com"],
        kinds: &["PerconaXtraDBCluster"],
        misleading: &["conditions"],
        generation: Generation::OnSuccess,
        ..Facts::NONE
    },
    Facts {
        groups: &["mysql.oracle.com"],
        kinds: &["InnoDBCluster"],
        states: &[
            (Degraded, &[Is("status.cluster.status", INNODB_FAILED)]),
            (Progressing, &[Is("status.cluster.status", &["ONLINE_UNCERTAIN"])]),
            (
                Progressing,
                &[Fewer("status.cluster.onlineInstances", "spec.instances"), Is("status.cluster.status", &["ONLINE"])],
            ),
        ],
        ..Facts::NONE
    },
    Facts {
        groups: &["k8s.mariadb.com"],
        kinds: &["MariaDB"],
        states: &[
            (Suspended, &[Reason("Ready", &["Cordoned"])]),
            (Progressing, &[Reason("Ready", &["PendingUpdate"])]),
        ],
        ..Facts::NONE
    },
    // It has no status.
    Facts { groups: &["databases.spotahome.com"], kinds: &["RedisFailover"], is_well_if_silent: true, ..Facts::NONE },
    Facts {
        groups: &["app.redislabs.com"],
        kinds: &["RedisEnterpriseDatabase"],
        generation: Generation::OnSuccess,
        ..Facts::NONE
    },
    // `Ready` only says that it has not failed.
    Facts {
        groups: STRIMZI,
        kinds: &["KafkaConnector"],
        unless_failed_or_paused: &[
            (Suspended, &[Is("status.connectorStatus.connector.state", &["PAUSED", "STOPPED"])]),
            (Progressing, &[Is("status.connectorStatus.connector.state", &["UNASSIGNED", "RESTARTING"])]),
        ],
        ..Facts::NONE
    },
    // `quorumStatus` says whether a node can be spared.
    Facts {
        groups: &["rabbitmq.com"],
        kinds: &["RabbitmqCluster"],
        states: &[(Suspended, &[Reason("AllReplicasReady", &["ScaledToZero"]), Has("ReconcileSuccess", "True")])],
        misleading: &["quorumStatus"],
        generation: Generation::OnSuccess,
        ..Facts::NONE
    },
    Facts {
        groups: &["elasticsearch.k8s.elastic.co"],
        kinds: &["Elasticsearch"],
        states: &[(Suspended, &[ECK_UNMANAGED])],
        ..Facts::NONE
    },
    // Red only means that its Deployment is not Available, as at every start.
    Facts {
        groups: &["kibana.k8s.elastic.co"],
        kinds: &["Kibana"],
        states: &[(Suspended, &[ECK_UNMANAGED])],
        misleading: &["health"],
        unless_failed_or_paused: &[
            (Progressing, &[Fewer("status.availableNodes", "spec.count")]),
            (Progressing, &[Fewer("status.availableNodes", "status.count")]),
            (Progressing, &[Absent("status.availableNodes"), Absent("spec.count")]),
        ],
        is_well_if_silent: true,
        ..Facts::NONE
    },
];

const INNODB_FAILED: &[&str] =
    &["OFFLINE", "OFFLINE_UNCERTAIN", "NO_QUORUM", "NO_QUORUM_UNCERTAIN", "SPLIT_BRAIN", "SPLIT_BRAIN_UNCERTAIN"];
