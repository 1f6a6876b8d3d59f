<?xml version="1.0"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0">
  <title>A shop</title>
  <entry><g:id>tee-s</g:id><title>Trail Tee</title><g:item_group_id>tee</g:item_group_id><g:brand>Acme</g:brand>
    <g:product_type>Clothing &gt; Shirts</g:product_type><g:size>S</g:size><g:color>Red/Blue</g:color>
    <g:shipping><g:price>1 USD</g:price></g:shipping></entry>
  <entry><g:id>mug</g:id><g:title><![CDATA[Camp Mug]]></g:title><g:brand>Bolt</g:brand></entry>
  <entry><g:id>tee-7</g:id><title>Trail Tee 007</title><g:item_group_id>tee</g:item_group_id>
    <g:product_detail><g:attribute_name>Size</g:attribute_name><g:attribute_value>007</g:attribute_value></g:product_detail></entry>
</feed>
