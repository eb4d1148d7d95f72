# Sixteen classes, drawn before any search ran on them from the twenty libraries of contexts-tuning.csv: public, of at most
# 300 lines, with three or more string parameters that have a mined context, and at most two of each library.
subjects:
  - maven: org.eclipse.mylyn.github:org.eclipse.egit.github.core:2.1.5
    classes: [org.eclipse.egit.github.core.service.LabelService, org.eclipse.egit.github.core.Contributor]
  - maven: org.apache.commons:commons-vfs2:2.2
    dependencies: commons-net:commons-net:3.6
    classes: [org.apache.commons.vfs2.provider.ftp.FTPClientWrapper]
  - maven: org.apache.commons:commons-vfs2:2.2
    classes: [org.apache.commons.vfs2.provider.url.UrlFileNameParser]
  - maven: com.cloudbees.thirdparty:zendesk-java-client:0.6.2
    classes: [org.zendesk.client.v2.model.hc.ArticleAttachments]
  - maven: org.apache.poi:poi:3.17
    classes: [org.apache.poi.dev.RecordGenerator, org.apache.poi.hssf.record.SupBookRecord]
  - maven: com.braintreepayments.gateway:braintree-java:2.90.0
    classes: [com.braintreegateway.ApplicantDetailsAddressRequest, com.braintreegateway.Environment]
  - maven: com.twilio.sdk:twilio:7.20.0
    classes: [com.twilio.rest.api.v2010.account.AvailablePhoneNumberCountry, com.twilio.rest.taskrouter.v1.workspace.taskqueue.TaskQueuesStatisticsReader]
  - maven: org.facebook4j:facebook4j-core:2.4.13
    classes: [facebook4j.internal.http.HttpClientImpl, facebook4j.EventUpdate]
  - maven: com.googlecode.ez-vcard:ez-vcard:0.10.5
    classes: [ezvcard.property.Member]
  - maven: org.kohsuke:github-api:1.95
    classes: [org.kohsuke.github.GitHubBuilder]
  - maven: com.hierynomus:sshj:0.26.0
    classes: [net.schmizz.sshj.sftp.SFTPClient]
