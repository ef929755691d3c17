// The WSGI pipeline of each API. Debian ships these only in packages that set up system services.

const AUTHTOKEN = `
[filter:authtoken]
paste.filter_factory = keystonemiddleware.auth_token:filter_factory`;

export const PIPELINES = {
  glance: `${AUTHTOKEN}
delay_auth_decision = true
[pipeline:glance-api-keystone]
pipeline = negotiation authtoken context root
[composite:root]
paste.composite_factory = glance.api:root_app_factory
/: versions
/v2: v2
[app:versions]
paste.app_factory = glance.api.versions:create_resource
[app:v2]
paste.app_factory = glance.api.v2.router:API.factory
[filter:negotiation]
paste.filter_factory = glance.api.middleware.version_negotiation:VersionNegotiationFilter.factory
[filter:context]
paste.filter_factory = glance.api.middleware.context:ContextMiddleware.factory`,

  neutron: `${AUTHTOKEN}
[composite:neutron]
use = egg:Paste#urlmap
/: versions
/v2.0: api
[pipeline:api]
pipeline = request_id errors authtoken context extensions v2
[app:versions]
paste.app_factory = neutron.pecan_wsgi.app:versions_factory
[app:v2]
paste.app_factory = neutron.api.v2.router:APIRouter.factory
[filter:request_id]
paste.filter_factory = oslo_middleware:RequestId.factory
[filter:errors]
paste.filter_factory = oslo_middleware:CatchErrors.factory
[filter:context]
paste.filter_factory = neutron.auth:NeutronKeystoneContext.factory
[filter:extensions]
paste.filter_factory = neutron.api.extensions:plugin_aware_extension_middleware_factory`,

  nova: `${AUTHTOKEN}
[composite:osapi_compute]
use = call:nova.api.openstack.urlmap:urlmap_factory
/: versions
/v2.1: version
/v2.1/+: api
[pipeline:api]
pipeline = request_id errors log authtoken context v21
[app:versions]
paste.app_factory = nova.api.openstack.compute.versions:Versions.factory
[app:version]
paste.app_factory = nova.api.openstack.compute.versions:VersionsV2.factory
[app:v21]
paste.app_factory = nova.api.openstack.compute:APIRouterV21.factory
[filter:request_id]
paste.filter_factory = nova.api.compute_req_id:ComputeReqIdMiddleware.factory
[filter:errors]
paste.filter_factory = nova.api.openstack:FaultWrapper.factory
[filter:log]
paste.filter_factory = nova.api.openstack.requestlog:RequestLog.factory
[filter:context]
paste.filter_factory = nova.api.auth:NovaKeystoneContext.factory`,

  cinder: `${AUTHTOKEN}
[composite:osapi_volume]
use = call:cinder.api:root_app_factory
/: versions
/v3: api
[pipeline:api]
pipeline = request_id errors authtoken context v3
[app:versions]
paste.app_factory = cinder.api.versions:Versions.factory
[app:v3]
paste.app_factory = cinder.api.v3.router:APIRouter.factory
[filter:request_id]
paste.filter_factory = cinder.api.middleware.request_id:RequestId.factory
[filter:errors]
paste.filter_factory = cinder.api.middleware.fault:FaultWrapper.factory
[filter:context]
paste.filter_factory = cinder.api.middleware.auth:CinderKeystoneContext.factory`,

  heat: `${AUTHTOKEN}
[pipeline:heat-api]
pipeline = request_id errors negotiation authurl authtoken context v1
[app:v1]
paste.app_factory = heat.common.wsgi:app_factory
heat.app_factory = heat.api.openstack.v1:API
[filter:request_id]
paste.filter_factory = oslo_middleware.request_id:RequestId.factory
[filter:errors]
paste.filter_factory = heat.common.wsgi:filter_factory
heat.filter_factory = heat.api.openstack:faultwrap_filter
[filter:negotiation]
paste.filter_factory = heat.common.wsgi:filter_factory
heat.filter_factory = heat.api.openstack:version_negotiation_filter
[filter:authurl]
paste.filter_factory = heat.common.auth_url:filter_factory
[filter:context]
paste.filter_factory = heat.common.context:ContextMiddleware_filter_factory`,
};
